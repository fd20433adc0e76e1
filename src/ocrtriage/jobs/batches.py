"""Running jobs that each hold some pages of one content (a file's bytes, identified by their hash)."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.model.locations import Location
from ocrtriage.workers.base import Outcome, R, Runner

_WORKER_LOST = ("crash", "timeout", "memory", "worker_lost")


class PageBatch(Struct, frozen=True):
    sha256: str
    locations: tuple[Location, ...]
    pages: tuple[int, ...]

    def retries(self) -> list[Self]:
        """The jobs to try if this batch kills its worker: its halves, to find the page."""
        if len(self.pages) < 2:
            return []
        return [replace(self, pages=half) for half in in_batches(self.pages, (len(self.pages) + 1) // 2)]


B = TypeVar("B", bound=PageBatch)
T = TypeVar("T")


def in_batches(items: Sequence[T], size: int) -> Iterator[tuple[T, ...]]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))


def run_batches(runner: Runner[B, R], batches: Iterable[B | None]) -> Iterator[list[Outcome[B, R]]]:
    """Run batches, retrying in halves any that kills its worker, and yield outcomes as they are ready.

    A None among the batches means that no more are ready until one finishes.
    """
    fresh = iter(batches)
    retries: deque[B] = deque()
    while True:
        while runner.pending < runner.capacity and (
            batch := retries.popleft() if retries else next(fresh, None)
        ):
            runner.submit(batch)
        if not runner.pending:
            return
        final = []
        for outcome in runner.collect(0.25):
            if lost_its_worker(outcome) and (smaller := outcome.job.retries()):
                retries += smaller
            else:
                final.append(outcome)
        if final:
            yield final


def lost_its_worker(outcome: Outcome[T, R]) -> bool:
    """Whether the job crashed, hung or ran out of memory, rather than raised."""
    return outcome.problem is not None and outcome.problem.code in _WORKER_LOST
