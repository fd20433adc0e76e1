"""Running jobs that each hold some pages of one content."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.model.locations import Location
from ocrtriage.workers.base import Outcome, R, Runner

_WORKER_LOST = ("crash", "timeout", "memory", "worker_lost")


class PageBatch(Struct, frozen=True):
    sha256: str
    locations: tuple[Location, ...]
    pages: tuple[int, ...]


B = TypeVar("B", bound=PageBatch)
T = TypeVar("T")


def in_batches(items: Sequence[T], size: int) -> Iterator[tuple[T, ...]]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))


def run_batches(runner: Runner[B, R], batches: Iterable[B]) -> Iterator[list[Outcome[B, R]]]:
    """Outcomes, as many at once as are ready. A batch that kills its worker is halved, to find the page."""
    fresh = iter(batches)
    halves: deque[B] = deque()
    while True:
        while runner.pending < runner.capacity and (
            batch := halves.popleft() if halves else next(fresh, None)
        ):
            runner.submit(batch)
        if not runner.pending:
            return
        final = []
        for outcome in runner.collect(0.25):
            pages = outcome.job.pages
            if lost_its_worker(outcome) and len(pages) > 1:
                halves.extend(replace(outcome.job, pages=p) for p in in_batches(pages, (len(pages) + 1) // 2))
            else:
                final.append(outcome)
        if final:
            yield final


def lost_its_worker(outcome: Outcome[B, R]) -> bool:
    return outcome.problem is not None and outcome.problem.code in _WORKER_LOST
