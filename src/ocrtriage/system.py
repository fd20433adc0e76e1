"""Everything that differs between Linux, macOS and Windows."""

import errno
import math
import os
import secrets
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

# Opening a FIFO waits for a writer, unless this is asked for. It changes nothing for a regular file.
OPEN_WITHOUT_WAITING: int = getattr(os, "O_NONBLOCK", 0)
# The name under which a child can seek in the file that is its input, rather than copy it into memory.
STDIN_FILE = "/dev/stdin" if sys.platform == "linux" else "-"
# On macOS a forked process may not use the system libraries with which PDFium finds fonts.
CAN_FORK = sys.platform == "linux"
_ACCESS_LIST = "system.posix_acl_access"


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


@contextmanager
def unnamed_file(folder: Path) -> Iterator[tuple[BinaryIO, Callable[[Path], None]]]:
    """A private file, and a function that puts it at a path. On Linux, a kill before then leaves nothing."""
    part = folder / f".ocrtriage-{secrets.token_hex(8)}.part"
    descriptor = None
    if sys.platform == "linux" and Path("/proc/self/fd").exists():
        with suppress(OSError):
            descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)

    def put_at(target: Path) -> None:
        file.flush()
        if descriptor is not None:
            # Given a folder's descriptor, which an absolute path then overrides, Python follows the link.
            os.link(f"/proc/self/fd/{descriptor}", part, src_dir_fd=descriptor)
        file.close()
        part.replace(target)

    try:
        with open(
            part if descriptor is None else descriptor, "x+b", opener=partial(os.open, mode=0o600)
        ) as file:
            yield file, put_at
    finally:
        part.unlink(missing_ok=True)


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
