"""Everything that differs between Linux, macOS and Windows."""

import errno
import math
import os
import secrets
import signal
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedRandom
from pathlib import Path
from typing import BinaryIO, Protocol

# Opening a FIFO waits for a writer, unless this is asked for. It changes nothing for a regular file.
OPEN_WITHOUT_WAITING: int = getattr(os, "O_NONBLOCK", 0)
# The name under which a child can seek in the file that is its input, rather than copy it into memory.
STDIN_FILE = "/dev/stdin" if sys.platform == "linux" else "-"
# On macOS a forked process may not use the system libraries with which PDFium finds fonts.
CAN_FORK = sys.platform == "linux"
KEEPS_ATTRIBUTES = sys.platform != "win32"
_ACCESS_LIST = "system.posix_acl_access"
_UNLISTED_ATTRIBUTES = ("system.cifs_acl",)  # the access list of a file on a Windows share
_CONTENT_HASHES = ("security.ima", "security.evm")
_FICLONE = 0x40049409
_COPYFILE_METADATA = 7


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def has_desktop() -> bool:
    """Whether a browser would open in a window, rather than take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def mappable_copy(data: bytes) -> BinaryIO | None:
    """The data as a file that lives in memory alone, where the system has such files."""
    # A Python that was built for an old C library, as conda-forge's is, lacks the function.
    create = getattr(os, "memfd_create", None)
    if create is None or not data:
        return None
    try:
        file = os.fdopen(create("ocrtriage"), "w+b")
    except OSError:  # a sandbox may refuse the call
        return None
    file.write(data)
    return file


def attribute(file: Path | int, name: str) -> bytes | None:
    """An extended attribute, where the system has them."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(file, name)
    return None


def set_attribute(file: Path | int, name: str, value: bytes | None) -> bool:
    """None removes it. Returns whether that worked."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(file, name) if value is None else os.setxattr(file, name, value)
            return True
    return False


def access_list(path: Path) -> bytes | None:
    return attribute(path, _ACCESS_LIST)


def set_access_list(path: Path, value: bytes | None) -> bool:
    return set_attribute(path, _ACCESS_LIST, value)


def rename_if_free(source: Path, target: Path) -> None:
    """Raises FileExistsError rather than replace a file."""
    try:
        os.link(source, target)
    except OSError:  # also where the file system has no links
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "another file is in its place") from None
        source.rename(target)
    else:
        source.unlink()


def part_name(folder: Path) -> Path:
    return folder / f".ocrtriage-{secrets.token_hex(8)}.part"


class PutAt(Protocol):
    def __call__(self, target: Path, *, overwrite: bool = True) -> None: ...


@contextmanager
def unnamed_file(part: Path) -> Iterator[tuple[BufferedRandom, PutAt]]:
    """A private file, and a function that puts it at a path in the folder of `part`.

    On Linux it has that name only for a moment, so a kill before then leaves nothing.
    """
    descriptor = None
    if sys.platform == "linux" and Path("/proc/self/fd").exists():
        with suppress(OSError):
            descriptor = os.open(part.parent, os.O_TMPFILE | os.O_RDWR, 0o600)

    def put_at(target: Path, *, overwrite: bool = True) -> None:
        file.flush()
        if descriptor is not None:
            # Given a folder's descriptor, which an absolute path then overrides, Python follows the link.
            os.link(f"/proc/self/fd/{descriptor}", part, src_dir_fd=descriptor)
        file.close()
        part.replace(target) if overwrite else rename_if_free(part, target)

    try:
        with open(
            part if descriptor is None else descriptor, "x+b", opener=partial(os.open, mode=0o600)
        ) as file:
            yield file, put_at
    finally:
        part.unlink(missing_ok=True)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def share_blocks(source: BinaryIO, target: BinaryIO) -> bool:
    """Make `target` a clone, which takes no room until either changes. Returns whether the disk can."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.ioctl(target.fileno(), _FICLONE, source.fileno())
            return True
    return False


def flush_to_disk(descriptor: int) -> None:
    """On Linux, the next read of the file then comes from the disk."""
    os.fsync(descriptor)
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
    elif sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # a share may not offer it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def flush_folder(folder: Path) -> None:
    """Make the names in it outlast a power cut, where its file system offers that."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def is_open_for_writing(path: Path) -> bool:
    """As far as the system tells. Linux refuses a lease for reading on such a file."""
    if sys.platform == "linux":
        import fcntl

        with path.open("rb") as file:
            try:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would end this process
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                return error.errno == errno.EAGAIN and _is_on_a_local_disk(file.fileno())
    return False


def _is_on_a_local_disk(descriptor: int) -> bool:
    """A share refuses a lease in the same words whenever its server has not granted one."""
    device = os.fstat(descriptor).st_dev
    mounts = (line.split() for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines())
    kinds = (m[m.index("-") + 1] for m in mounts if m[2] == f"{os.major(device)}:{os.minor(device)}")
    return not any(kind.startswith(("nfs", "cifs", "smb")) for kind in kinds)


def may_give_to(status: os.stat_result, folder: os.stat_result) -> bool:
    """Whether a new file in this folder can have this owner and group."""
    if sys.platform == "win32" or os.geteuid() == 0:
        return True
    return status.st_uid == os.geteuid() and status.st_gid in (os.getegid(), folder.st_gid, *os.getgroups())


def take_attributes(descriptor: int, model: Path) -> None:
    """Give an open file the owner, permissions, extended attributes and dates of another, or raise."""
    assert sys.platform != "win32"
    wanted = model.lstat()
    if _rights(os.fstat(descriptor))[:2] != _rights(wanted)[:2]:
        os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
    if sys.platform == "linux":
        _take_extended_attributes(descriptor, model)
    elif sys.platform == "darwin":
        import ctypes

        with model.open("rb") as file:
            if ctypes.CDLL(None, use_errno=True).fcopyfile(
                file.fileno(), descriptor, None, _COPYFILE_METADATA
            ):
                raise OSError(ctypes.get_errno(), "its extended attributes cannot be kept")
    if _rights(os.fstat(descriptor)) != _rights(wanted):
        os.fchmod(descriptor, stat.S_IMODE(wanted.st_mode))
    os.utime(descriptor, ns=(wanted.st_atime_ns, wanted.st_mtime_ns))
    if _rights(os.fstat(descriptor)) != _rights(wanted):
        raise OSError(errno.EPERM, "its owner and permissions cannot be kept")


def _rights(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_uid, status.st_gid, status.st_mode


def _take_extended_attributes(descriptor: int, model: Path) -> None:
    """An access list that the new file inherited from its folder goes, unless the model has it too."""
    wanted, present = _extended_attributes(model), _extended_attributes(descriptor)
    # The access list comes last, since it may take away the right to set the others.
    for name in sorted(wanted.keys() | present.keys(), key=lambda name: name.startswith("system.")):
        if wanted.get(name) != present.get(name) and not set_attribute(descriptor, name, wanted.get(name)):
            raise OSError(errno.EPERM, f"its extended attribute {name} cannot be kept")


def _extended_attributes(file: Path | int) -> dict[str, bytes]:
    assert sys.platform == "linux"
    try:
        found = {name: os.getxattr(file, name) for name in os.listxattr(file) if name not in _CONTENT_HASHES}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        found = {}
    return found | {name: value for name in _UNLISTED_ATTRIBUTES if (value := attribute(file, name))}


def inode_change_ns(status: os.stat_result) -> int:
    """When the file's inode last changed. Windows gives the time of creation instead.

    There, from Python 3.12, `st_ctime` is one time from `stat` and another from `fstat`.
    """
    if sys.platform == "win32":
        return getattr(status, "st_birthtime_ns", status.st_ctime_ns)
    return status.st_ctime_ns


def kill_with_children(pid: int) -> None:
    """End a process that was started in a session of its own, and all that it started."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            leader = psutil.Process(pid)
            for process in (*leader.children(recursive=True), leader):
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def confine_worker(memory_bytes: int) -> None:
    """Leave Ctrl-C to the supervisor, write no core file, and cap memory where the kernel can."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold decrypted pages
    if sys.platform == "linux":
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))


def die_in(seconds: float) -> None:
    """Have the kernel end this process, even inside native code. A new call replaces the last; 0 cancels."""
    if sys.platform != "win32":
        signal.alarm(math.ceil(seconds))


def describe_exit(code: int) -> str:
    with suppress(ValueError):
        return signal.Signals(-code).name
    return f"exit code {code}"


def after_fork_in_child(callback: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=callback)


@contextmanager
def named_copy(file: BinaryIO) -> Iterator[Callable[[], str]]:
    """For a library that opens only paths: call what this gives for each opening.

    Outside Windows, the copy is in no folder, and so cannot outlive a kill.
    """
    import shutil
    import tempfile

    file.seek(0)
    if sys.platform == "win32":
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "copy")).open("wb") as named:
                shutil.copyfileobj(file, named)
            yield lambda: str(path)
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()

            def rewound() -> str:
                os.lseek(copy.fileno(), 0, os.SEEK_SET)  # macOS opens it where the last reader stopped
                return f"/dev/fd/{copy.fileno()}"

            yield rewound
