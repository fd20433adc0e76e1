"""Writing a file so that a reader never sees half of it, and nobody else's file is lost."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ocrtriage import system
from ocrtriage.archive.exports.ownership import is_replaceable, stamp
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.hashing import sha256_of
from ocrtriage.system import part_name, unnamed_file

STDOUT = Path("-")
_SQLITE_STARTS = (b"SQLite format 3", b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")  # a database, and its log


@contextmanager
def replacing(out: Path, *, overwrite: bool = False, is_output: bool = True) -> Iterator[BinaryIO]:
    """Open a private file that takes the place of `out` once it is whole.

    `-` is stdout. Without `overwrite`, it raises rather than replace a file that ocrtriage did not write.
    """
    if out == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if system.is_dir(out):
        raise UsageError(f"{out} is a folder. Name a file to write.")
    if out.is_fifo() or out.is_char_device():
        with out.open("wb") as stream:
            yield stream
        return
    try:
        target = out.resolve()
        _refuse_special(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with unnamed_file(part_name(target.parent)) as (file, put_at):
            yield file
            digest = sha256_of(file)
            if not (overwrite or is_replaceable(target, digest)):
                raise UsageError(
                    f"{out} is not an output of ocrtriage, or was edited since, so ocrtriage does not"
                    " overwrite it. Name another file, or give --overwrite."
                )
            if is_output:
                stamp(file, digest)
            put_at(target)
    except OSError as error:
        raise OcrtriageError(f"{out} cannot be written: {error.strerror or error}.") from None


def _refuse_special(out: Path) -> None:
    """Raise if `out` is a device or a database. Not even `--overwrite` allows those."""
    if not system.exists(out):
        return
    if not system.is_file(out):
        raise UsageError(f"{out} is a device or a socket, and ocrtriage does not overwrite one.")
    with out.open("rb") as file:
        if file.read(16).startswith(_SQLITE_STARTS):
            raise UsageError(f"{out} is a database, and ocrtriage does not overwrite one.")
