"""The supervisor: a crash, a hang or a memory blow-up costs one job and one process."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import msgspec

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.locations import USUAL_ACCESS, S3Access
from ocrtriage.model.results import Problem
from ocrtriage.workers import wire
from ocrtriage.workers.base import J, JobKind, Limits, Outcome, R, Runner
from ocrtriage.workers.process import Inbox, WorkerProcess

CHECK_SECONDS = 0.1
START_SECONDS = 120
# Finding a process's children means reading the whole process table, so quick jobs are spared it.
CHILDREN_AFTER_SECONDS = 1

while_waiting: ContextVar[Callable[[], None]] = ContextVar("while_waiting", default=lambda: None)
"""Called several times a second while this thread waits for workers. It may raise, to give the work up."""


class LocalRunner(Runner[J, R]):
    """A runner that supervises up to `jobs` worker processes, started as they are needed."""

    def __init__(
        self,
        kind: JobKind[J, R],
        jobs: int,
        limits: Limits,
        passwords: Sequence[str] = (),
        answer: Callable[[J, Any], Any] | None = None,
        s3: S3Access = USUAL_ACCESS,
    ) -> None:
        self._limits = limits
        self._inbox: Inbox = SimpleQueue()
        self._workers: list[WorkerProcess] = []
        self._tickets = count()
        self._jobs: dict[int, J] = {}
        self._unsent: deque[int] = deque()
        self._outcomes: list[Outcome[J, R]] = []
        self._checked = time.monotonic()
        self.set_up(kind, jobs, passwords, answer, s3)

    def set_up(
        self,
        kind: JobKind[J, R],
        jobs: int,
        passwords: Sequence[str],
        answer: Callable[[J, Any], Any] | None,
        s3: S3Access,
    ) -> None:
        """Switch the runner and its workers to this kind of job. No job may be pending.

        `jobs` is how many workers it may start. `answer` replies to `context.ask`, inside `collect`.
        """
        self.capacity = jobs * (kind.ahead + 2)
        self._kind, self._size, self._answer = kind, jobs, answer
        self._setup = wire.Setup(kind.handler, self._limits, tuple(passwords), s3)
        self._decoder = msgspec.msgpack.Decoder(kind.result_type)
        for worker in self._workers:
            worker.send(self._setup)

    def release(self) -> None:
        """Keep the processes, but have them close the user's files and forget the passwords."""
        self._answer, self._setup.passwords = None, ()
        for worker in self._workers:
            worker.send(wire.Release())

    def submit(self, job: J) -> None:
        ticket = next(self._tickets)
        self._jobs[ticket] = job
        self._unsent.append(ticket)
        self.pending += 1

    def collect(self, timeout: float) -> list[Outcome[J, R]]:
        deadline = time.monotonic() + timeout
        self._dispatch()
        while True:
            while_waiting.get()()
            self._receive(min(CHECK_SECONDS, max(0, deadline - time.monotonic())))
            self._enforce_limits()
            self._dispatch()
            if self._outcomes or time.monotonic() >= deadline:
                outcomes, self._outcomes = self._outcomes, []
                self.pending -= len(outcomes)
                return outcomes

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _dispatch(self) -> None:
        """Send waiting jobs to the least busy workers, starting more while that is allowed."""
        while self._unsent:
            worker = min(self._workers, key=lambda worker: len(worker.tickets), default=None)
            if worker is None or (worker.tickets and len(self._workers) < self._size):
                worker = self._start_worker()
            if len(worker.tickets) > self._kind.ahead:
                return
            self._send(worker, self._unsent.popleft())

    def _start_worker(self) -> WorkerProcess:
        self._workers.append(WorkerProcess(self._setup, self._inbox))
        return self._workers[-1]

    def _send(self, worker: WorkerProcess, ticket: int) -> None:
        worker.tickets.append(ticket)
        worker.send(wire.Start(ticket, wire.pack(self._jobs[ticket])))

    def _receive(self, timeout: float) -> None:
        """Wait up to `timeout` for a worker's message, then handle it and all others that have come."""
        try:
            self._handle(*self._inbox.get(timeout=timeout))
        except Empty:
            return
        for _ in range(self._inbox.qsize()):
            self._handle(*self._inbox.get())

    def _handle(self, worker: WorkerProcess, message: wire.FromWorker | None) -> None:
        """Act on one message from a worker. None means that it has ended."""
        if worker not in self._workers:
            return
        if message is None:
            self._retire(worker, None)
            return
        if isinstance(message, wire.Ready) or message.ticket == worker.tickets[0]:
            worker.ready, worker.quiet_seconds = True, 0
        if isinstance(message, wire.Question):
            value = self._answer(self._jobs[message.ticket], message.value) if self._answer else None
            worker.send(wire.Reply(message.ticket, value))
        elif isinstance(message, wire.Done):
            if message.problem and message.problem.code == "memory":
                self._retire(worker, message.problem)
                return
            worker.used, worker.busy_seconds = True, 0
            result = None if message.problem else self._decoder.decode(message.result)
            self._outcomes.append(Outcome(self._jobs.pop(worker.tickets.pop(0)), result, message.problem))

    def _enforce_limits(self) -> None:
        """Stop each worker that has stalled or uses too much memory."""
        now = time.monotonic()
        if now - self._checked < CHECK_SECONDS:
            return
        # Time for which this process was suspended or busy is not held against a worker.
        elapsed, self._checked = min(now - self._checked, 5 * CHECK_SECONDS), now
        stall, memory = self._limits.stall_seconds, self._limits.memory_mb
        for worker in [worker for worker in self._workers if worker.tickets]:
            long_running = worker.busy_seconds > CHILDREN_AFTER_SECONDS
            if worker.quiet_seconds > (stall if worker.ready else START_SECONDS):
                self._retire(worker, Problem("timeout", f"it made no progress for {stall:g} seconds"))
            elif worker.busy_seconds and worker.memory_mb(with_children=long_running) > memory:
                self._retire(worker, Problem("memory", f"it needed more than {memory} MB of memory"))
            worker.quiet_seconds += elapsed
            worker.busy_seconds += elapsed

    def _retire(self, worker: WorkerProcess, problem: Problem | None) -> None:
        """Stop a worker, and requeue the jobs that it had not begun. A `problem` of None means a crash.

        Its running job fails, or is retried in a fresh process if this one did earlier jobs and did not time
        out. Raises OcrtriageError if the worker never started.
        """
        self._workers.remove(worker)
        ending = worker.stop()
        if not worker.ready:
            raise OcrtriageError(f"A worker process could not start ({ending}).")
        if not worker.tickets:
            return
        problem = problem or Problem("crash", f"the worker process crashed ({ending})")
        culprit, *others = worker.tickets
        self._unsent.extendleft(reversed(others))
        if worker.used and problem.code != "timeout":
            # An earlier job may have leaked or corrupted memory, so only a fresh process convicts.
            self._send(self._start_worker(), culprit)
        else:
            self._outcomes.append(Outcome(self._jobs.pop(culprit), problem=problem))
