"""A worker process: it runs jobs, one at a time, until its supervisor goes away."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any

import msgspec

from ocrtriage import system
from ocrtriage.model.results import Problem
from ocrtriage.workers import wire
from ocrtriage.workers.base import KeptOpen, problem_of

# The supervisor enforces the limits and names the cause. The kernel's stand behind them, for an
# allocation that outruns its checks, and for a hang after the supervisor itself was killed.
BACKSTOP_FACTOR = 2
BACKSTOP_SECONDS = 60
# Fetching in a thread hides a network's delay, and costs more than it saves on a local disk. So every
# so many jobs one is fetched in turn, and how long that waits decides for those that follow.
PROBE_EVERY = 16
SLOW_FETCH_SECONDS = 0.002


class _Task:
    """One job, and its `Context`."""

    def __init__(self, worker: "_Worker", ticket: int, job: Any) -> None:
        self.ticket, self.job = ticket, job
        self.passwords, self.s3 = worker.setup.passwords, worker.setup.s3
        self.kept = worker.kept
        self.fetched: Future[Any] | None = None
        self.answers: SimpleQueue[Any] = SimpleQueue()
        self._worker = worker
        self._reported = time.monotonic()

    def heartbeat(self) -> None:
        if (now := time.monotonic()) - self._reported > min(1, self._worker.setup.limits.stall_seconds / 10):
            self._reported = now
            self._worker.postpone_death()
            self._worker.send(wire.Heartbeat(self.ticket))

    def ask(self, question: Any) -> Any:
        """Send the supervisor a question, and block until it replies."""
        self._worker.send(wire.Question(self.ticket, question))
        return self.answers.get()


class _Worker:
    def __init__(self, setup: wire.Setup, replies: IO[bytes]) -> None:
        self._set_up(setup)
        self.kept = KeptOpen()
        self._replies = replies
        self._sending = threading.Lock()
        self._tasks: dict[int, _Task] = {}
        self._queue: SimpleQueue[_Task] = SimpleQueue()
        self._fetchers = ThreadPoolExecutor()
        self._fetching_ahead = True
        self._accepted = 0

    def _set_up(self, setup: wire.Setup) -> None:
        self.setup, self._handler = setup, import_module(setup.handler)
        self._decoder = msgspec.msgpack.Decoder(self._handler.KIND.job_type)

    def send(self, message: wire.PipeMessage) -> None:
        with self._sending:
            wire.send(self._replies, message)

    def postpone_death(self) -> None:
        """Reset the kernel's timer that kills this process if a job hangs and the supervisor is gone."""
        system.die_in(self.setup.limits.stall_seconds * BACKSTOP_FACTOR + BACKSTOP_SECONDS)

    def listen(self, messages: Iterator[wire.ToWorker]) -> None:
        """Handle the supervisor's messages, and end the process when they stop."""
        try:
            for message in messages:
                if isinstance(message, wire.Reply):
                    self._tasks[message.ticket].answers.put(message.value)
                elif isinstance(message, wire.Start):
                    self._accept(_Task(self, message.ticket, self._decoder.decode(message.job)))
                elif isinstance(message, wire.Setup):
                    self._set_up(message)
                else:
                    self.setup.passwords = ()
                    self.kept.close()
        finally:
            system.kill_with_children(os.getpid())

    def _accept(self, task: _Task) -> None:
        """Queue a job, and start its `fetch` in a thread if fetching ahead is on."""
        self._tasks[task.ticket] = task
        self._accepted += 1
        if hasattr(self._handler, "fetch") and self._fetching_ahead and self._accepted % PROBE_EVERY:
            task.fetched = self._fetchers.submit(self._handler.fetch, task.job, task)
        self._queue.put(task)

    def work(self) -> None:
        self.send(wire.Ready())
        while True:
            self._finish(self._queue.get())

    def _fetch(self, task: _Task) -> Any:
        """Get a job's fetched input. A fetch made here is timed, to decide whether to fetch ahead."""
        if task.fetched:
            return task.fetched.result()
        idle = time.perf_counter() - time.process_time()
        fetched = self._handler.fetch(task.job, task)
        self._fetching_ahead = time.perf_counter() - time.process_time() - idle > SLOW_FETCH_SECONDS
        return fetched

    def _finish(self, task: _Task) -> None:
        """Run one job, and send its result or its problem."""
        self.postpone_death()
        result, problem = wire.pack(None), None
        try:
            fetched = (self._fetch(task),) if hasattr(self._handler, "fetch") else ()
            result = wire.pack(self._handler.run(task.job, task, *fetched))
        except MemoryError:
            problem = Problem("memory", f"it needed more than {self.setup.limits.memory_mb} MB of memory")
        except Exception as error:
            problem = problem_of(error)
        system.die_in(0)
        del self._tasks[task.ticket]
        self.send(wire.Done(task.ticket, result, problem))


def main() -> None:
    """Run as a worker over standard input and output, under a memory limit. It never returns."""
    # Native libraries and child programs must not touch the two pipes.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    messages = wire.receive(requests, wire.ToWorker)
    setup = next(messages)
    system.confine_worker((setup.limits.memory_mb << 20) * BACKSTOP_FACTOR)
    worker = _Worker(setup, replies)
    threading.Thread(target=worker.listen, args=(messages,), daemon=True).start()
    try:
        worker.work()
    finally:
        system.kill_with_children(os.getpid())


if __name__ == "__main__":
    main()
