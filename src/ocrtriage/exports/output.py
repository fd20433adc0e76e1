"""Writing a file so that a reader never sees half of it."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.sources.file_types import type_by_signature

STDOUT = Path("-")
_PRECIOUS_STARTS = {b"%PDF-": "a PDF", b"SQLite format 3": "a database"}


@contextmanager
def replacing(out: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read, and that takes OUT's place once it is whole. `-` is stdout."""
    if out == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name a file to write.")
    if out.exists() and not out.is_file():  # a pipe or a device
        with out.open("wb") as stream:
            yield stream
        return
    try:
        target = out.resolve()
        _refuse_originals(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".ocrtriage-", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise OcrtriageError(f"{out} cannot be written: {error.strerror or error}.") from None


def _refuse_originals(out: Path) -> None:
    if out.exists():
        with out.open("rb") as file:
            head = file.read(16)
        for start, kind in _PRECIOUS_STARTS.items():
            if head.startswith(start):
                raise UsageError(f"{out} is {kind}, and an export does not overwrite one.")
        if type_by_signature(head):
            raise UsageError(f"{out} is an image, a ZIP or a document, and an export does not overwrite one.")
