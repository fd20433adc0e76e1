"""`ocrtriage.inspect`: one file, no catalog."""

import os
from collections.abc import Sequence
from io import BytesIO, TextIOBase
from typing import BinaryIO

import msgspec
from msgspec.structs import asdict

from ocrtriage.document.classify import Judge
from ocrtriage.formats.file_types import is_named_pdf
from ocrtriage.model.results import Problem, Result, Verdict
from ocrtriage.settings import Settings, unpack_limits_of
from ocrtriage.sources.content import Content, Readable, ReadError, spool
from ocrtriage.workers.base import problem_of

PdfSource = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO
_DEFAULTS = Settings()


def inspect(
    source: PdfSource,
    *,
    depth: int | None = None,
    isolate: bool = True,
    passwords: Sequence[str] = (),
    language: str | None = None,
    sample: int | None = None,
    settings: Settings = _DEFAULTS,
) -> Result:
    """Say which pages of a PDF need OCR. A bad PDF gets a verdict, not an exception.

    It takes images, mail, archives and documents too. What a file holds is in `members`, and counts in
    its verdict.

    Args:
        source: A path, the PDF's bytes, or a binary file, which is read whole and left open.
        depth: 2 stops before looking at pixels, and flags what is still in doubt. The default is 3.
        isolate: Work in a reused child process, so that a hostile file cannot crash or hang this
            one. With False, call from one thread at a time.
        passwords: Tried in turn on a file that needs one.
        language: Tesseract's names for the languages to expect, such as "eng+deu".
        sample: Classify only this many evenly spread pages.
        settings: Thresholds and limits. Pass `load_settings()` for those of the command line.

    Raises:
        OSError: The path cannot be opened.
        ValueError: An argument is out of range.
    """
    settings = _overridden(settings, depth, language)
    passwords = (passwords,) if isinstance(passwords, str) else tuple(passwords)
    if sample is not None and sample < 1:
        raise ValueError("sample must be 1 or more")
    if settings.cross_check:
        from ocrtriage.detect.identity import check_tools

        check_tools(settings)
    judge = _judge_here
    if isolate:
        from ocrtriage.workers.pool import judge_isolated

        judge = judge_isolated
    if isinstance(source, str | os.PathLike):
        with open(source, "rb", buffering=0) as file:  # noqa: PTH123
            content, named_pdf = _spooled(file), is_named_pdf(os.fsencode(source))
    else:
        content, named_pdf = _spooled(rewound(source)), True
    return content if isinstance(content, Result) else judge(content, named_pdf, settings, passwords, sample)


def _overridden(settings: Settings, depth: int | None, language: str | None) -> Settings:
    given = {name: value for name, value in (("depth", depth), ("language", language)) if value is not None}
    try:
        return msgspec.convert(asdict(settings) | given, Settings) if given else settings
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def rewound(source: bytes | bytearray | memoryview | BinaryIO) -> Readable:
    if isinstance(source, bytes | bytearray | memoryview):
        return BytesIO(source)
    if isinstance(source, TextIOBase) or not hasattr(source, "read"):
        raise TypeError(f"source must be a path, bytes or a binary file, not {type(source).__name__}")
    if hasattr(source, "seekable") and source.seekable():
        source.seek(0)
    return source


def _spooled(file: Readable) -> Content | Result:
    try:
        return spool(file)
    except ReadError as error:
        return Result(verdict=Verdict.FAILED, error=error.problem)
    except OSError as error:
        return Result.unjudged(Verdict.FAILED, "read_error", f"the file cannot be read: {error}")


def _judge_here(
    content: Content, named_pdf: bool, settings: Settings, passwords: tuple[str, ...], sample: int | None
) -> Result:
    try:
        with content.file:
            return Judge(settings, unpack_limits_of(settings), passwords, sample).whole(content, named_pdf)
    except MemoryError:
        problem = Problem("memory", "it needed more memory than there is")
    except Exception as error:  # as in a child process
        problem = problem_of(error)
    return Result(verdict=Verdict.FAILED, sha256=content.sha256, size=content.size, error=problem)
