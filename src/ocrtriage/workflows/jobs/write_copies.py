"""Make the searchable copy of one content, and judge it."""

import hashlib
import os
from typing import BinaryIO

from msgspec import Struct

from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.errors import OcrtriageError
from ocrtriage.locations import Location
from ocrtriage.ocr.engines import open_engine
from ocrtriage.recognition import Outcome, Reader, Recognition
from ocrtriage.results import Reason
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.workflows.opening import open_any


class CopyJob(Struct, frozen=True, kw_only=True):
    sha256: str
    sources: tuple[Location, ...]
    part: bytes
    """The new file to write it to."""
    read: tuple[tuple[Reason, Recognition], ...]
    unread: tuple[tuple[Reason, int], ...]
    """Pages of a protected file. They are recognised here, so that their text reaches only the copy."""
    reader: Reader
    detection: DetectionSettings


class CopyResult(Struct, frozen=True, kw_only=True):
    outcomes: tuple[Outcome, ...]
    """Of the unread pages."""
    refusal: str | None = None
    flagged: tuple[int, ...] = ()
    """The copy's pages that the detector says still need OCR."""
    digest: str | None = None


KIND = JobKind(__name__, CopyJob, CopyResult, batch_size=0)


def run(job: CopyJob, context: Context) -> CopyResult:
    from ocrtriage.detect.classify import classify
    from ocrtriage.ocr.searchable_pdf.write import RefusedError, write_copy

    source = open_any(job.sha256, job.sources, context)
    fresh = _recognise(job, source, context)
    outcomes = tuple(recognition.outcome for _, recognition in fresh)
    # A doubtful layer would pass for text, and hide the page from every later scan.
    pages = [(reason, read) for reason, read in (*job.read, *fresh) if read.outcome is Outcome.VERIFIED]
    if not pages:
        return CopyResult(outcomes=outcomes, refusal="OCR verified no new text in it")
    with open(job.part, "x+b") as copy:  # noqa: PTH123
        try:
            write_copy(source, pages, copy, context.passwords, context.progress)
        except RefusedError as error:
            return CopyResult(outcomes=outcomes, refusal=str(error))
        copy.seek(0)
        result = classify(copy, job.detection, context.passwords, on_page=context.progress)
        if result.error:
            raise OcrtriageError(f"the copy came out unreadable: {result.error.message}")
        copy.seek(0)
        digest = hashlib.file_digest(copy, "sha256").hexdigest()
        os.fsync(copy.fileno())
    return CopyResult(outcomes=outcomes, flagged=result.pages_needing_ocr, digest=digest)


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
