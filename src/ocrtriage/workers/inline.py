"""A runner for jobs in the calling process, with no limits and no protection from a crash."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from msgspec import Struct

from ocrtriage.model.locations import S3Access
from ocrtriage.model.results import Problem
from ocrtriage.workers.base import J, JobKind, KeptOpen, Outcome, R, Runner, problem_of


class _Context(Struct):
    passwords: tuple[str, ...]
    s3: S3Access
    kept: KeptOpen
    beat: Callable[[], None]
    ask: Callable[[Any], Any]

    def heartbeat(self) -> None:
        self.beat()


class InlineRunner(Runner[J, R]):
    capacity = 1

    def __init__(
        self,
        kind: JobKind[J, R],
        passwords: Sequence[str],
        answer: Callable[[J, Any], Any],
        s3: S3Access,
        kept: KeptOpen,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self._handler, self._answer = import_module(kind.handler), answer
        self._context = partial(_Context, tuple(passwords), s3, kept, heartbeat)
        self._jobs: deque[J] = deque()

    def submit(self, job: J) -> None:
        self._jobs.append(job)
        self.pending += 1

    def collect(self, timeout: float) -> list[Outcome[J, R]]:
        """Run the oldest submitted job to its end, whatever the timeout. One must be pending."""
        job, handler = self._jobs.popleft(), self._handler
        context = self._context(partial(self._answer, job))
        self.pending -= 1
        try:
            fetched = (handler.fetch(job, context),) if hasattr(handler, "fetch") else ()
            return [Outcome(job, handler.run(job, context, *fetched))]
        except MemoryError:
            return [Outcome(job, problem=Problem("memory", "it needed more memory than there is"))]
        except Exception as error:
            return [Outcome(job, problem=problem_of(error))]

    def close(self) -> None:
        self._jobs.clear()
