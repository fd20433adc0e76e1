"""The interfaces of a runner, and of the context that a job is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, Generic, Protocol, Self, TypeVar, cast

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.locations import S3Access
from ocrtriage.model.results import Problem
from ocrtriage.version import __version__

J = TypeVar("J")
R = TypeVar("R")
T = TypeVar("T")

ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
"""For a worker's environment. Each core has a worker, so libraries' own threads only waste time."""


class JobKind(Struct, Generic[J, R], frozen=True):
    """A kind of job: the module that does it, its types, and how it is handed to workers."""

    handler: str
    """The module whose `run` does the work."""
    job_type: type[J]
    result_type: type[R]
    """Both are types that msgspec can write as JSON."""
    ahead: int = 0
    """How many jobs a worker queues beyond the running one, so that its handler's `fetch` can start early."""
    batch_size: int = 1
    """The most jobs in one message through a broker. 0: never through a broker."""
    revision: Callable[[J], str] | None = None
    """Names the code and data that would do a job on this machine. A remote worker's must match."""

    def revision_for(self, job: J) -> str:
        return f"ocrtriage {__version__}" + (f", {self.revision(job)}" if self.revision else "")


class KeptOpen:
    """What a worker keeps open from one job to the next: one thing in each slot."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[object, Any, ExitStack]] = {}

    def has(self, slot: str, key: object) -> bool:
        return slot in self._slots and self._slots[slot][0] == key

    def get(self, slot: str, key: object, open_it: Callable[[ExitStack], T]) -> T:
        """Return what the slot holds under this key, or close what it holds and call `open_it`."""
        if not self.has(slot, key):
            self.close(slot)
            with ExitStack() as stack:
                self._slots[slot] = key, open_it(stack), stack.pop_all()
        return cast(T, self._slots[slot][1])

    def close(self, only: str | None = None) -> None:
        """Close and empty the slot named `only`, or every slot."""
        for slot in [slot for slot in self._slots if only in (None, slot)]:
            self._slots.pop(slot)[2].close()


class Context(Protocol):
    """A job's view of its worker."""

    @property
    def passwords(self) -> tuple[str, ...]: ...

    @property
    def s3(self) -> S3Access: ...

    @property
    def kept(self) -> KeptOpen: ...

    def heartbeat(self) -> None:
        """Say that the job is not stuck. Cheap enough to call for every page."""

    def ask(self, question: Any) -> Any:
        """Get a reply from the runner's `answer`; None if it has none, as behind a broker."""


class Limits(Struct, frozen=True):
    stall_seconds: float
    memory_mb: int


class Outcome(Struct, Generic[J, R], frozen=True):
    """A job's result, or the reason why it has none."""

    job: J
    result: R | None = None
    problem: Problem | None = None


class Runner(ABC, Generic[J, R]):
    """Gives exactly one outcome for each job, in any order. For use by one thread at a time."""

    capacity: int
    """How many jobs in flight keep the workers busy."""
    pending: int = 0
    """Jobs whose outcome has not been collected."""

    @abstractmethod
    def submit(self, job: J) -> None:
        """Queue a job. `collect` gives its outcome later."""

    @abstractmethod
    def collect(self, timeout: float) -> list[Outcome[J, R]]:
        """Return the outcomes that are ready, waiting up to `timeout` seconds for the first.

        Workers are supervised during this call.
        """

    @abstractmethod
    def close(self) -> None:
        """Drop the unfinished jobs, and release the workers or the connection."""

    def run(self, jobs: Iterable[J], on_tick: Callable[[], None] = lambda: None) -> Iterator[Outcome[J, R]]:
        """Run the jobs and yield their outcomes, taking jobs only as fast as they are done.

        `on_tick` is called a few times a second or more.
        """
        remaining = iter(jobs)
        while True:
            for job in islice(remaining, max(0, self.capacity - self.pending)):
                self.submit(job)
            if not self.pending:
                return
            yield from self.collect(0.25)
            on_tick()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def problem_of(error: Exception) -> Problem:
    """Turn a job's exception into the problem that is recorded."""
    text = str(error) if isinstance(error, OcrtriageError) else f"{type(error).__name__}: {error}"
    return Problem("error", text.encode("utf-8", "backslashreplace").decode())
