"""List some pages' positioned text, images, links and form fields."""

from typing import Any

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.results import PageResult
from ocrtriage.workers.base import Context, JobKind


class ItemsJob(PageBatch, frozen=True):
    results: list[PageResult]


KIND = JobKind(__name__, ItemsJob, list[dict[str, Any]], batch_size=0)


def run(job: ItemsJob, context: Context) -> list[dict[str, Any]]:
    from ocrtriage.text.items import list_items

    return list_items(
        open_pdf(job.sha256, job.locations, context), context.passwords, job.results, context.heartbeat
    )
