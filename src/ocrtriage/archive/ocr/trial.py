"""How long local OCR will take, from reading a few of its pages. Nothing that they say is kept."""

import time
from collections.abc import Sequence
from functools import partial

from ocrtriage.archive.ocr.plan import Work
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.jobs.recognise import KIND, ContentWork, readings_of
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.model.ocr import OcrConfig, OcrStatus
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings

_SAMPLE, _SAMPLE_A_WORKER = 24, 3  # pages


def evenly(counts: Sequence[int], size: int) -> list[list[int]]:
    """For each run of so many items, the places of those in a sample that is spread over all the runs."""
    total, start, places = sum(counts), 0, []
    drawn = {(2 * index + 1) * total // (2 * size) for index in range(size)}
    for count in counts:
        places.append(sorted(place - start for place in drawn if start <= place < start + count))
        start += count
    return places


def time_by_trial(
    catalog: Catalog,
    work: Sequence[Work],
    config: OcrConfig,
    settings: Settings,
    workers: int,
    reporter: Reporter,
) -> float | None:
    """Seconds. None if no page could be read here, as without the engine."""
    counts = [len(item.pages) for item in work]
    samples = evenly(counts, max(_SAMPLE, _SAMPLE_A_WORKER * workers))
    drawn: dict[str, set[int]] = {}
    contents = []
    for (sha256, pages), places in zip(work, samples, strict=True):
        if places:
            numbers = set(map(list(pages).__getitem__, places))
            drawn.setdefault(sha256, set()).update(numbers)
            contents.append(ContentWork(sha256, pages, config, only=numbers))
    size = sum(map(len, samples))
    reporter.start("Timing a sample", size, "pages")
    started, busy, of_sample, any_read = time.monotonic(), 0.0, 0.0, False
    with open_local_runner(KIND, settings) as runner:
        for outcomes in read_contents(runner, contents, partial(places_of, catalog), 1):
            for outcome in outcomes:
                job, readings = outcome.job, readings_of(outcome)
                if readings.stopped:
                    return None
                seconds = readings.repair_seconds or sum(page.seconds for page in readings.pages)
                busy += seconds
                # A font is learned once, and all its pages share the cost.
                of_sample += seconds * len(drawn[job.sha256].intersection(job.pages)) / len(job.pages)
                any_read |= any(page.result.outcome is not OcrStatus.FAILED for page in readings.pages)
                reporter.advance(sum(page.result.page in drawn[job.sha256] for page in readings.pages))
    rest = of_sample * sum(counts) / size - busy
    return time.monotonic() - started + max(0, rest) / workers if any_read else None
