"""A remote worker's supervisor for one kind of job: batches in, reports out."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

import msgspec

from ocrtriage.workers.base import Outcome, Runner
from ocrtriage.workers.broker.messages import Batch, Finished, Report

GATHER_SECONDS = 0.05


@dataclass
class _Account:
    """One coordinator's unfinished jobs and unsent results, and when its next report is due."""

    report_seconds: float
    holding: set[int] = field(default_factory=set)
    finished: list[Finished] = field(default_factory=list)
    due: float = 0


class BatchDispatcher(threading.Thread):
    """A thread that feeds batches to a local runner.

    `blank` is the empty report that each one is built from. `post` sends a report, and says whether it could.
    """

    def __init__(self, runner: Runner[Any, Any], blank: Report, post: Callable[[str, Report], bool]) -> None:
        super().__init__(daemon=True)
        self.error: Exception | None = None
        self.has_room = threading.Event()
        self._runner, self._blank, self._post = runner, blank, post
        self._arrivals: SimpleQueue[tuple[Batch, dict[int, Any]]] = SimpleQueue()
        self._arriving = threading.Lock()
        self._accounts: dict[str, _Account] = {}
        self._origins: dict[int, tuple[str, int]] = {}
        """By the identity of the job: its coordinator and its ticket."""
        self._stopping = False

    def accept(self, batch: Batch, jobs: dict[int, Any]) -> None:
        with self._arriving:
            self.has_room.clear()
            self._arrivals.put((batch, jobs))

    def stop(self) -> None:
        self._stopping = True
        self.join()

    def run(self) -> None:
        """Work until stopped or failed, then hand the unfinished jobs back. An exception goes to `error`."""
        try:
            with self._runner:
                while not self._stopping:
                    self._step()
        except Exception as error:
            self.error = error
        while not self._arrivals.empty():
            self._admit(*self._arrivals.get())
        for queue, account in self._accounts.items():
            self._post(
                queue,
                msgspec.structs.replace(
                    self._blank, finished=account.finished, returned=list(account.holding)
                ),
            )

    def _step(self) -> None:
        """Admit a waiting batch, collect outcomes, set `has_room` if there is any, and send due reports."""
        with suppress(Empty):
            self._admit(*self._arrivals.get(block=not self._runner.pending, timeout=GATHER_SECONDS))
        if self._runner.pending:
            for outcome in self._runner.collect(GATHER_SECONDS):
                self._settle(outcome)
        with self._arriving:
            if self._runner.pending <= 2 * self._runner.capacity and self._arrivals.empty():
                self.has_room.set()
        self._report(time.monotonic())

    def _admit(self, batch: Batch, jobs: dict[int, Any]) -> None:
        """Submit a batch's jobs, except those that are already in hand."""
        account = self._accounts.setdefault(batch.reply_to, _Account(batch.report_seconds))
        account.due = min(account.due, time.monotonic() + GATHER_SECONDS)
        for ticket, job in jobs.items():
            if ticket not in account.holding:
                account.holding.add(ticket)
                self._origins[id(job)] = (batch.reply_to, ticket)
                self._runner.submit(job)

    def _settle(self, outcome: Outcome[Any, Any]) -> None:
        """Queue a finished job's result for its coordinator."""
        queue, ticket = self._origins.pop(id(outcome.job))
        account = self._accounts[queue]
        account.holding.remove(ticket)
        account.finished.append(
            Finished(ticket, msgspec.Raw(msgspec.json.encode(outcome.result)), outcome.problem)
        )
        account.due = min(account.due, time.monotonic() + GATHER_SECONDS) if account.holding else 0

    def _report(self, now: float) -> None:
        """Send each coordinator that is due its results and the list of jobs still in hand."""
        for queue, account in list(self._accounts.items()):
            if now >= account.due:
                account.due = now + account.report_seconds
                report = msgspec.structs.replace(
                    self._blank, finished=account.finished, holding=list(account.holding)
                )
                if self._post(queue, report):
                    account.finished = []
                    if not account.holding:
                        del self._accounts[queue]
