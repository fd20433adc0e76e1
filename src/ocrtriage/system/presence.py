"""What lies at a path. These raise where that cannot be told, as on a share that does not answer.

From Python 3.14, pathlib's methods answer False there, and a file that is taken for absent gets overwritten.
"""

import errno
import os
import stat
from pathlib import Path

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


def exists(path: Path) -> bool:
    return _mode(path) is not None


def is_dir(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path) or 0)


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path) or 0)


def is_symlink(path: Path) -> bool:
    return stat.S_ISLNK(_mode(path, follow_symlinks=False) or 0)


def _mode(path: Path, *, follow_symlinks: bool = True) -> int | None:
    try:
        return os.stat(path, follow_symlinks=follow_symlinks).st_mode  # noqa: PTH116
    except ValueError:  # no file has a NUL in its name
        return None
    except OSError as error:
        if error.errno in _ABSENT:
            return None
        raise
