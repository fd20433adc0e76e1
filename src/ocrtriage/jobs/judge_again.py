"""Classify a content under other thresholds, for the sake of some of its pages. Nothing is stored."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import is_small_image, open_any
from ocrtriage.model.results import PageResult
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.workers.base import Context, JobKind


class JudgeAgainJob(PageBatch, frozen=True):
    settings: DetectionSettings


KIND = JobKind(__name__, JudgeAgainJob, list[PageResult], batch_size=0)


def run(job: JudgeAgainJob, context: Context) -> list[PageResult]:
    from ocrtriage.detect.classify import classify

    # The whole file, as in a scan: one page's fonts and pictures bear on another's verdict.
    file = open_any(job.sha256, job.locations, context)
    small = is_small_image(job.sha256, job.locations, context)
    result = classify(file, job.settings, context.passwords, heartbeat=context.heartbeat, small=small)
    return [page for page in result.pages if page.number in job.pages]
