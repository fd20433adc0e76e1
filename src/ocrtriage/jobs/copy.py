"""Make the searchable copy of one content, and classify it."""

import os

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.file_types import FileKind
from ocrtriage.hashing import sha256_of
from ocrtriage.jobs import recognise
from ocrtriage.jobs.opening import open_file
from ocrtriage.jobs.schedule import read_one_content
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.workers.base import Context, JobKind
from ocrtriage.workers.inline import InlineRunner


class CopyJob(Struct, frozen=True, kw_only=True):
    sha256: str
    sources: tuple[Location, ...]
    part: bytes
    """The path of the temporary file to write the copy to. It must not exist."""
    read: tuple[tuple[Reason, OcrResult], ...]
    unread: tuple[tuple[Reason, int], ...]
    """Pages of a protected file. They are recognised here, so that their text reaches only the copy."""
    config: OcrConfig
    detection: DetectionSettings
    pdfa: bool = False


class CopyResult(Struct, frozen=True, kw_only=True):
    outcomes: tuple[OcrStatus, ...]
    """The OCR outcomes of the job's `unread` pages."""
    refusal: str | None = None
    flagged: tuple[int, ...] = ()
    """The copy's pages that the detector says still need OCR."""
    digest: str | None = None
    not_pdfa: str | None = None
    """Why the copy is not PDF/A, if that was asked for."""
    loss: str | None = None
    """What it lacks of its original, if it had to be written anew."""


KIND = JobKind(__name__, CopyJob, CopyResult, batch_size=0)


def run(job: CopyJob, context: Context) -> CopyResult:
    """Write the copy, then classify it to learn which of its pages a scan would still flag."""
    from ocrtriage.detect.classify import classify

    written, fresh = write_part(job, context)
    if written.refusal:
        return written
    with open(job.part, "r+b") as copy:  # noqa: PTH123
        result = classify(copy, job.detection, context.passwords, heartbeat=context.heartbeat)
        if result.error:
            raise OcrtriageError(f"the copy came out unreadable: {result.error.message}")
        digest = sha256_of(copy)
        os.fsync(copy.fileno())
    flagged = result.pages_needing_ocr
    outcomes = tuple(
        OcrStatus.LOW_CONFIDENCE
        if read.page in flagged and read.outcome is OcrStatus.VERIFIED
        else read.outcome
        for read in fresh
    )
    return replace(written, outcomes=outcomes, flagged=flagged, digest=digest)


def write_part(job: CopyJob, context: Context) -> tuple[CopyResult, list[OcrResult]]:
    """Write the copy to `job.part`, unless it is refused. Also returns the results of the unread pages."""
    from ocrtriage.ocr.searchable_pdf.write import CopyRefusedError, write_copy

    file = open_file(job.sha256, job.sources, context)
    reasons, fresh = {page: reason for reason, page in job.unread}, _recognise_unread(job, context)
    written = CopyResult(outcomes=tuple(read.outcome for read in fresh))
    readings = [*job.read, *((reasons[read.page], read) for read in fresh)]
    if not (pages := [(reason, read) for reason, read in readings if read.adds_text]):
        failed = any(read.outcome is OcrStatus.FAILED for _, read in readings)
        return replace(
            written, refusal="OCR failed on it" if failed else "OCR found no words that it lacks"
        ), fresh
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
            return replace(written, refusal=str(error)), fresh
    return replace(written, not_pdfa=not_pdfa, loss=loss), fresh


def _recognise_unread(job: CopyJob, context: Context) -> list[OcrResult]:
    """OCR the unread pages within this worker. A step that raises fails the copy, so it is tried again."""
    work = recognise.ContentWork(job.sha256, {page: reason for reason, page in job.unread}, job.config)
    runner = InlineRunner(
        recognise.KIND, context.passwords, lambda *_: None, context.s3, context.kept, context.heartbeat
    )
    results = []
    for outcome in read_one_content(runner, work, job.sources):
        if outcome.problem:
            raise OcrtriageError(outcome.problem.message)
        results += [reading.result for reading in recognise.readings_of(outcome).pages]
    return results
