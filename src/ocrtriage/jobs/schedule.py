"""The order in which the pages of many contents are read, so that no worker waits while any are left."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, takewhile

from ocrtriage.jobs.batches import run_batches
from ocrtriage.jobs.recognise import ContentWork, Readings, RecogniseJob, checks_after, readings_of
from ocrtriage.model.locations import Location
from ocrtriage.ocr.engines import EngineError
from ocrtriage.workers.base import Outcome, Runner

Outcomes = list[Outcome[RecogniseJob, Readings]]


def read_contents(
    runner: Runner[RecogniseJob, Readings],
    contents: Sequence[ContentWork],
    places: Callable[[str], Sequence[Location]],
    batch_pages: int,
    stopped: Callable[[], object] = lambda: False,
) -> Iterator[Outcomes]:
    """OCR these contents' pages, and yield outcomes as they come. A content's font repairs go first.

    `places` gives a hash's locations, and a content with none is skipped. Batches shrink from `batch_pages`
    toward the end, so that the workers finish together. No more are made once `stopped` returns true.
    """
    # A content may be listed twice: with its fresh pages, and with those that failed before.
    repairing: dict[tuple[str, int], ContentWork] = {}
    pages_in_repair: dict[ContentWork, int] = {}
    checks: deque[RecogniseJob] = deque()
    ready = deque(content for content in contents if not content.garbled)
    left = sum(content.waiting for content in ready)

    def size() -> int:
        return max(1, min(batch_pages, left // (2 * runner.capacity)))

    def waiting_checks() -> Iterator[RecogniseJob]:
        while checks:
            yield checks.popleft()

    def jobs() -> Iterator[RecogniseJob | None]:
        nonlocal left
        for content in contents:
            if (garbled := content.garbled) and (locations := places(content.sha256)):
                repairing.update(((content.sha256, page), content) for page in garbled)
                pages_in_repair[content] = len(garbled)
                yield from content.repairs(locations)
                yield from waiting_checks()
        while ready or pages_in_repair:
            if checks:
                yield from waiting_checks()
            elif not ready:
                yield None
            elif (content := ready.popleft()).waiting and (locations := places(content.sha256)):
                for job in content.readings(locations, size):
                    left -= len(job.pages)
                    yield job

    for outcomes in run_batches(runner, takewhile(lambda _: not stopped(), jobs())):
        yield outcomes
        for outcome in (outcome for outcome in outcomes if outcome.job.repairs):
            content = repairing[outcome.job.sha256, outcome.job.pages[0]]
            content.note(readings := readings_of(outcome))
            checks.extend(checks_after(outcome))
            pages_in_repair[content] -= len(outcome.job.pages) - len(readings.unchecked)
            if not pages_in_repair[content]:
                del pages_in_repair[content]
                ready.append(content)
                left += content.waiting


def read_one_content(
    runner: Runner[RecogniseJob, Readings], work: ContentWork, locations: Sequence[Location]
) -> Iterator[Outcome[RecogniseJob, Readings]]:
    """`read_contents` for one file, a page at a time. Raises EngineError if the engine gives up."""
    for outcome in chain.from_iterable(read_contents(runner, [work], lambda _: locations, 1)):
        if stopped := readings_of(outcome).stopped:
            raise EngineError(stopped)
        yield outcome
