"""Checking and opening the arguments of the calls on one file, such as `extract` and `inspect`."""

import os
from contextlib import AbstractContextManager, nullcontext
from io import BytesIO, TextIOBase
from typing import BinaryIO

from ocrtriage.formats.content import Content, Readable, ReadError, spool
from ocrtriage.formats.file_types import is_named_pdf
from ocrtriage.jobs.opening import CALLER_SCHEME
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Result, Verdict
from ocrtriage.settings import Settings

FileSource = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO


def check_settings(settings: Settings, sample: int | None = None) -> Settings:
    """Return the settings, or raise if `sample` is out of range or a program that they need is missing."""
    if sample is not None and sample < 1:
        raise ValueError("sample must be 1 or more")
    if settings.cross_check:
        from ocrtriage.detect.identity import check_tools

        check_tools(settings)
    return settings


def read_source(
    source: FileSource, settings: Settings, catalog: str | os.PathLike[str] | None = None
) -> Content | Result:
    """Read and hash the caller's file.

    Returns a FAILED result if reading breaks off. Raises OSError if a path cannot be opened.
    """
    with open_source(source, settings, catalog) as file:
        try:
            return spool(file)
        except ReadError as error:
            return Result(verdict=Verdict.FAILED, error=error.problem)
        except OSError as error:
            return Result.unclassified(Verdict.FAILED, "read_error", f"the file cannot be read: {error}")


def caller_location(source: FileSource, *, expect_pdf: bool = True) -> Location:
    """The location by which workers ask for the caller's file.

    Its name says whether the file claims to be a PDF, since text or junk that does is CORRUPT. `expect_pdf`
    stands in for a missing name.
    """
    named_pdf = is_named_pdf(os.fsencode(source)) if isinstance(source, str | os.PathLike) else expect_pdf
    return Location(CALLER_SCHEME + (b"file.pdf" if named_pdf else b"file"))


def open_source(
    source: FileSource, settings: Settings, catalog: str | os.PathLike[str] | None = None
) -> AbstractContextManager[Readable]:
    """Open a path, bytes or a file for reading from its start. The caller's own file is left open."""
    if isinstance(source, str | os.PathLike):
        if settings.exclude or catalog is not None:
            from ocrtriage.archive.exclusion import refuse_if_excluded

            refuse_if_excluded(source, settings, catalog)
        return open(source, "rb", buffering=0)  # noqa: PTH123
    if isinstance(source, bytes | bytearray | memoryview):
        return BytesIO(source)
    if isinstance(source, TextIOBase) or not hasattr(source, "read"):
        raise TypeError(f"source must be a path, bytes or a binary file, not {type(source).__name__}")
    if hasattr(source, "seekable") and source.seekable():
        source.seek(0)
    return nullcontext(source)
