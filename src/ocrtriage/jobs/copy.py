"""Make the searchable copy of one content, and classify it."""

import hashlib
import os
from typing import BinaryIO

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import Doubt, OcrConfig, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.wording import counted
from ocrtriage.workers.base import Context, JobKind


class CopyJob(Struct, frozen=True, kw_only=True):
    sha256: str
    sources: tuple[Location, ...]
    part: bytes
    """The new file to write it to."""
    read: tuple[tuple[Reason, OcrResult], ...]
    unread: tuple[tuple[Reason, int], ...]
    """Pages of a protected file. They are recognised here, so that their text reaches only the copy."""
    config: OcrConfig
    detection: DetectionSettings


class CopyResult(Struct, frozen=True, kw_only=True):
    outcomes: tuple[OcrStatus, ...]
    """Of the unread pages."""
    refusal: str | None = None
    flagged: tuple[int, ...] = ()
    """The copy's pages that the detector says still need OCR."""
    digest: str | None = None


KIND = JobKind(__name__, CopyJob, CopyResult, batch_size=0)


def run(job: CopyJob, context: Context) -> CopyResult:
    from ocrtriage.detect.classify import classify
    from ocrtriage.ocr.searchable_pdf.write import CopyRefusedError, write_copy

    source = open_pdf(job.sha256, job.sources, context)
    fresh = _recognise(job, source, context)
    outcomes = tuple(ocr_result.outcome for _, ocr_result in fresh)
    # A doubtful layer would pass for text, and hide the page from every later scan.
    pages = [(reason, read) for reason, read in (*job.read, *fresh) if read.outcome is OcrStatus.VERIFIED]
    if not pages:
        return CopyResult(outcomes=outcomes, refusal=_why_none([read for _, read in (*job.read, *fresh)]))
    with open(job.part, "x+b") as copy:  # noqa: PTH123
        try:
            write_copy(source, pages, copy, context.passwords, context.heartbeat)
        except CopyRefusedError as error:
            return CopyResult(outcomes=outcomes, refusal=str(error))
        copy.seek(0)
        result = classify(copy, job.detection, context.passwords, heartbeat=context.heartbeat)
        if result.error:
            raise OcrtriageError(f"the copy came out unreadable: {result.error.message}")
        copy.seek(0)
        digest = hashlib.file_digest(copy, "sha256").hexdigest()
        os.fsync(copy.fileno())
    flagged = result.pages_needing_ocr
    outcomes = tuple(
        OcrStatus.LOW_CONFIDENCE
        if read.page in flagged and read.outcome is OcrStatus.VERIFIED
        else read.outcome
        for _, read in fresh
    )
    return CopyResult(outcomes=outcomes, flagged=flagged, digest=digest)


def _why_none(readings: list[OcrResult]) -> str:
    doubtful = [read for read in readings if read.outcome is OcrStatus.LOW_CONFIDENCE]
    if not doubtful:
        failed = any(read.outcome is OcrStatus.FAILED for read in readings)
        return "OCR failed on it" if failed else "OCR found no words that it lacks"
    read = counted(sum(len(word.text) for read in doubtful for word in read.words), "character")
    return f"OCR read {read}, but {(doubtful[0].doubt or Doubt.UNSURE_WORDS).meaning}"


def _recognise(job: CopyJob, source: BinaryIO, context: Context) -> list[tuple[Reason, OcrResult]]:
    from ocrtriage.document.recognise import recognise_pages

    reasons = {page: reason for reason, page in job.unread}
    readings = recognise_pages(source, context.passwords, reasons, job.config, context.heartbeat)
    return [(reasons[reading.result.page], reading.result) for reading in readings]
