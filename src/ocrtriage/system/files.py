"""Opening, cloning and flushing files."""

import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ocrtriage.system.mounts import share_at

# Opening a FIFO waits for a writer, unless this is asked for. It changes nothing for a regular file.
OPEN_WITHOUT_WAITING: int = getattr(os, "O_NONBLOCK", 0)
_FICLONE = 0x40049409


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
    """Force a file's data to the disk. On Linux, also drop its cache, so the next read is from the disk."""
    os.fsync(descriptor)
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
    elif sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # a share may not offer it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def flush_folder(folder: Path) -> None:
    """Sync a folder so that its names outlast a power cut, where its file system offers that."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def is_open_for_writing(path: Path) -> bool:
    """Whether a process has the file open for writing. False where that cannot be told.

    Only Linux tells, on a local disk: it refuses a lease for reading on such a file.
    """
    if sys.platform == "linux":
        import fcntl

        with path.open("rb") as file:
            try:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would end this process
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                # A share refuses a lease in the same words whenever its server has not granted one.
                return error.errno == errno.EAGAIN and not share_at(path)
    return False


def inode_change_ns(status: os.stat_result) -> int:
    """When the file's inode last changed. Windows gives the time of creation instead.

    There, from Python 3.12, `st_ctime` is one time from `stat` and another from `fstat`.
    """
    if sys.platform == "win32":
        return getattr(status, "st_birthtime_ns", status.st_ctime_ns)
    return status.st_ctime_ns


@contextmanager
def named_copy(file: BinaryIO) -> Iterator[Callable[[], str]]:
    """Copy a file to a temporary one, and yield a function that returns a path to it.

    It is for a library that opens only paths. Call the function for each opening.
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
