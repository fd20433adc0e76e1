"""OCR some pages of one content."""

from msgspec import Struct

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.ocr import OcrConfig, OcrResult, Reading
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import EngineError
from ocrtriage.workers.base import Context, JobKind, Outcome


class RecogniseJob(PageBatch, frozen=True):
    config: OcrConfig
    reasons: dict[int, Reason]


class Readings(Struct):
    pages: list[Reading]
    stopped: str | None = None
    """Why the engine can read no more. The rest of the pages stay waiting."""


KIND = JobKind(__name__, RecogniseJob, Readings)


def run(job: RecogniseJob, context: Context) -> Readings:
    from ocrtriage.document.recognise import recognise_pages

    readings, pdf = Readings([]), open_pdf(job.sha256, job.locations, context)
    pages = {page: job.reasons[page] for page in job.pages}
    try:
        # The coordinator records an upload before it says yes.
        for page in recognise_pages(
            pdf, context.passwords, pages, job.config, context.heartbeat, context.ask
        ):
            readings.pages.append(page)
    except EngineError as error:
        readings.stopped = str(error)
    return readings


def readings_of(outcome: Outcome[RecogniseJob, Readings]) -> Readings:
    """A job that failed has failed each of its pages."""
    job, cause = outcome.job, outcome.problem.message if outcome.problem else ""
    return outcome.result or Readings(
        [Reading(OcrResult.failed(page, job.config.engine, cause)) for page in job.pages]
    )
