"""Judge a content under other thresholds, for the sake of some of its pages. Nothing is stored."""

from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.results import PageResult
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.workflows.opening import is_small_image, open_any
from ocrtriage.workflows.page_batches import PageBatch


class JudgeAgainJob(PageBatch, frozen=True):
    settings: DetectionSettings


KIND = JobKind(__name__, JudgeAgainJob, list[PageResult], batch_size=0)


def run(job: JudgeAgainJob, context: Context) -> list[PageResult]:
    from ocrtriage.detect.classify import classify

    # The whole file, as in a scan: one page's fonts and pictures bear on another's verdict.
    file = open_any(job.sha256, job.locations, context)
    small = is_small_image(job.sha256, job.locations, context)
    result = classify(file, job.settings, context.passwords, on_page=context.progress, small=small)
    return [page for page in result.pages if page.number in job.pages]
