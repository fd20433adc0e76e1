"""Make the searchable copy of one content, and classify it."""

import hashlib
import os
from itertools import chain

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.file_types import FileKind
from ocrtriage.jobs import recognise
from ocrtriage.jobs.opening import open_file
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.ocr.engines import EngineError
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
    pdfa: bool = False


class CopyResult(Struct, frozen=True, kw_only=True):
    outcomes: tuple[OcrStatus, ...]
    """Of the unread pages."""
    refusal: str | None = None
    flagged: tuple[int, ...] = ()
    """The copy's pages that the detector says still need OCR."""
    digest: str | None = None
    not_pdfa: str | None = None
    """Why not, if it was to be."""
    loss: str | None = None
    """What it lacks of its original, if it had to be written anew."""


KIND = JobKind(__name__, CopyJob, CopyResult, batch_size=0)


def run(job: CopyJob, context: Context) -> CopyResult:
    from ocrtriage.detect.classify import classify
    from ocrtriage.ocr.searchable_pdf.write import CopyRefusedError, write_copy

    fresh = _recognise(job, context)
    file = open_file(job.sha256, job.sources, context)
    outcomes = tuple(ocr_result.outcome for _, ocr_result in fresh)
    pages = [(reason, read) for reason, read in (*job.read, *fresh) if read.adds_text]
    if not pages:
        failed = any(read.outcome is OcrStatus.FAILED for _, read in (*job.read, *fresh))
        return CopyResult(
            outcomes=outcomes, refusal="OCR failed on it" if failed else "OCR found no words that it lacks"
        )
    with open(job.part, "x+b") as copy:  # noqa: PTH123
        try:
            not_pdfa, loss = write_copy(
                file.as_pdf(context.heartbeat),
                job.sha256,
                pages,
                copy,
                context.passwords,
                context.heartbeat,
                pdfa=job.pdfa,
                of_image=file.type.kind is FileKind.IMAGE,
            )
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
    return CopyResult(outcomes=outcomes, flagged=flagged, digest=digest, not_pdfa=not_pdfa, loss=loss)


def _recognise(job: CopyJob, context: Context) -> list[tuple[Reason, OcrResult]]:
    reasons, found = {page: reason for reason, page in job.unread}, []
    work = recognise.ContentWork(job.sha256, reasons, job.config)
    for step in chain(work.repairs(job.sources), work.readings(job.sources, lambda: len(reasons))):
        work.note(readings := recognise.run(step, context))
        if readings.stopped:
            raise EngineError(readings.stopped)
        found += [(reasons[reading.result.page], reading.result) for reading in readings.pages]
    return found
