"""Make the searchable copy of one content, judge it, and put it wherever that content lies."""

import os
import tempfile
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.errors import OcrtriageError
from ocrtriage.locations import S3_SCHEME, Location
from ocrtriage.ocr.copies.paths import marker_of, publish
from ocrtriage.ocr.engines import open_engine
from ocrtriage.recognition import Outcome, Reader, Recognition
from ocrtriage.results import Reason
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.workflows.opening import open_any


class Target(Struct, frozen=True):
    source: Location
    relative: bytes


class CopyJob(Struct, frozen=True, kw_only=True):
    sha256: str
    recipe: str
    folder: bytes
    scratch: bytes
    targets: tuple[Target, ...]
    read: tuple[tuple[Reason, Recognition], ...]
    unread: tuple[tuple[Reason, int], ...]
    """Pages of a protected file. They are recognised here, so that their text reaches only the copy."""
    reader: Reader
    detection: DetectionSettings


class Written(Struct, frozen=True):
    marker: str | None
    error: str | None = None


class CopyResult(Struct, frozen=True, kw_only=True):
    outcomes: tuple[Outcome, ...]
    """Of the unread pages."""
    refusal: str | None = None
    flagged: tuple[int, ...] = ()
    """The copy's pages that the detector says still need OCR."""
    written: tuple[Written, ...] = ()
    """One for each target."""


KIND = JobKind(__name__, CopyJob, CopyResult, batch_size=0)


def run(job: CopyJob, context: Context) -> CopyResult:
    from ocrtriage.detect.judge import judge
    from ocrtriage.ocr.copies.write import RefusedError, write_copy

    source = open_any(job.sha256, [target.source for target in job.targets], context)
    fresh = _recognise(job, source, context)
    outcomes = tuple(recognition.outcome for _, recognition in fresh)
    # A doubtful layer would pass for text, and hide the page from every later scan.
    pages = [(reason, read) for reason, read in (*job.read, *fresh) if read.outcome is Outcome.VERIFIED]
    if not pages:
        return CopyResult(outcomes=outcomes, refusal="OCR verified no new text in it")
    scratch = Path(os.fsdecode(job.scratch))
    with tempfile.TemporaryFile(dir=scratch) as copy:
        try:
            write_copy(source, pages, copy, scratch, context.passwords, context.progress)
        except RefusedError as error:
            return CopyResult(outcomes=outcomes, refusal=str(error))
        copy.seek(0)
        result = judge(copy, job.detection, context.passwords, on_page=context.progress)
        if result.error:
            raise OcrtriageError(f"the copy came out unreadable: {result.error.message}")
        written = tuple(_publish(copy, job, target, context) for target in job.targets)
    return CopyResult(outcomes=outcomes, flagged=result.pages_needing_ocr, written=written)


def _recognise(job: CopyJob, source: BinaryIO, context: Context) -> list[tuple[Reason, Recognition]]:
    from ocrtriage.pdf.document import Document
    from ocrtriage.workflows.recognising import read_page

    reader, pages = job.reader, []
    with Document(source, context.passwords) as document:
        for reason, page in job.unread:
            context.progress()
            engine = open_engine(reader.engine, reader.language)
            read = read_page(document, page, engine, reader.dpi, reader.min_confidence)
            pages.append((reason, read))
    return pages


def _publish(copy: BinaryIO, job: CopyJob, target: Target, context: Context) -> Written:
    context.progress()
    folder, relative, uri = (
        Path(os.fsdecode(job.folder)),
        Path(os.fsdecode(target.relative)),
        target.source.uri,
    )
    try:
        original = None if uri.startswith(S3_SCHEME) else Path(os.fsdecode(uri))
        publish(copy, folder, relative, original, bytes(target.source).count(b"/", len(uri)))
    except (OSError, OcrtriageError) as error:
        return Written(None, getattr(error, "strerror", None) or str(error))
    return Written(marker_of(folder / relative))
