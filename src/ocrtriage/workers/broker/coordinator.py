"""The runner that hands its jobs to a broker."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from ocrtriage.model.results import Problem
from ocrtriage.workers.base import J, JobKind, Outcome, R, Runner
from ocrtriage.workers.broker.leases import MAX_LOSSES, LeaseTable
from ocrtriage.workers.broker.link import TASK, Broker
from ocrtriage.workers.broker.messages import USUAL_TERMS, Batch, Report, Terms, revision_of

BATCHES_PER_SLOT = 8
MAX_IN_FLIGHT = 20_000
REPORTS_PER_LEASE = 5
PATIENCE_SECONDS = 3
RECONNECT_SECONDS = 0.5
_LOST = Problem("worker_lost", f"{MAX_LOSSES} workers in a row went silent while they held it")


class BrokerRunner(Runner[J, R]):
    def __init__(
        self,
        kind: JobKind[J, R],
        url: str,
        lease_seconds: float,
        say: Callable[[str], None],
        terms: Terms = USUAL_TERMS,
    ) -> None:
        self._kind, self._lease, self._say, self._terms = kind, lease_seconds, say, terms
        self._broker = Broker(url)
        self._errors = self._broker.errors()
        self._queue = self._broker.reply_queue(f"ocrtriage.results.{secrets.token_hex(12)}")
        self._decoder = msgspec.json.Decoder(kind.result_type)
        self._leases = LeaseTable[J](lease_seconds)
        self._outcomes: list[Outcome[J, R]] = []
        self._revision: str | None = None
        self._workers: dict[str, tuple[int, float]] = {}
        """Each one's slots, and when it was last heard."""
        self._refused: set[str] = set()
        self._waiting = False
        self._now = self._swept = 0.0
        """A clock that runs only while this side listens, so its own pauses expire no lease."""
        self._connection: Any = None
        self._resize()
        try:
            self._connect()
        except self._errors as error:
            raise self._broker.unusable(error) from None

    def submit(self, job: J) -> None:
        if self._revision is None:
            self._revision = revision_of(self._kind, job)
        self._leases.add(job)
        self.pending += 1

    def collect(self, timeout: float) -> list[Outcome[J, R]]:
        deadline = time.monotonic() + timeout
        while True:
            try:
                self._exchange(max(0.01, min(deadline - time.monotonic(), 0.25)))
            except self._errors as error:
                self._disconnect(error)
            if self._outcomes or time.monotonic() >= deadline:
                outcomes, self._outcomes = self._outcomes, []
                self.pending -= len(outcomes)
                return outcomes

    def close(self) -> None:
        if self._connection is not None:
            with suppress(*self._errors):
                self._queue(self._connection.default_channel).delete()
            self._broker.drop(self._connection)
            self._connection = None

    def _connect(self) -> None:
        connection = self._broker.connect()
        connection.Consumer([self._queue], on_message=self._hear, no_ack=True, accept=["json"]).consume()
        self._connection = connection

    def _disconnect(self, error: Exception) -> None:
        """Report and drop a broken connection, then pause. The next `_exchange` reconnects."""
        if self._connection is not None:
            self._say(f"Lost the broker at {self._broker}: {self._broker.scrub(error)}")
            self._say("Waiting for it to come back.")
            self._broker.drop(self._connection)
            self._connection = None
        time.sleep(RECONNECT_SECONDS)

    def _exchange(self, timeout: float) -> None:
        """Send the unsent jobs, take in reports for up to `timeout`, and expire leases."""
        if self._connection is None:
            self._connect()
            self._now += RECONNECT_SECONDS
            self._leases.distrust_queue(self._now)
            self._say("The broker is back.")
        while jobs := self._leases.take_batch(self._kind.batch_size, self._now):
            self._send(jobs)
        started = time.monotonic()
        with suppress(TimeoutError):
            self._connection.drain_events(timeout=timeout)
        self._now += min(time.monotonic() - started, 2 * timeout)
        if self._now - self._swept > self._lease / REPORTS_PER_LEASE:
            self._sweep()
        if not self._workers and not self._waiting and self._now > PATIENCE_SECONDS:
            self._waiting = True
            self._say(f"Waiting for a worker. Start one with: ocrtriage worker --broker {self._broker}")

    def _send(self, jobs: dict[int, J]) -> None:
        """Publish these jobs, keyed by ticket, to the work queue as one batch."""
        encoded = {ticket: msgspec.Raw(msgspec.json.encode(job)) for ticket, job in jobs.items()}
        batch = Batch(
            self._queue.name,
            self._kind.handler,
            self._revision or "",
            self._lease / REPORTS_PER_LEASE,
            encoded,
            self._terms,
        )
        self._broker.app.send_task(
            TASK,
            (msgspec.json.encode(batch).decode(),),
            argsrepr=f"({len(jobs)} jobs)",
            connection=self._connection,
            ignore_result=True,
            retry=False,
        )

    def _hear(self, message: Any) -> None:
        """Take in a worker's report: its results, the jobs that it holds, and those that it hands back."""
        try:
            report = msgspec.json.decode(message.body, type=Report)
        except msgspec.DecodeError:
            return
        for ticket in report.returned:
            self._leases.send_again(ticket)
        if report.refusal:
            if report.worker not in self._refused:
                self._refused.add(report.worker)
                self._say(f"Refused the worker {report.worker}: {report.refusal}.")
            return
        if self._waiting:
            self._waiting = False
            self._say(f"The worker {report.worker} has joined.")
        known = report.worker in self._workers
        self._workers[report.worker] = (report.slots, self._now)
        if not known:
            self._resize()
        for ticket in report.holding:
            self._leases.renew(ticket, self._now)
        for done in report.finished:
            if self._leases.is_open(done.ticket):  # otherwise it was delivered twice
                result = None if done.problem else self._decoder.decode(done.result)
                self._outcomes.append(Outcome(self._leases.finish(done.ticket), result, done.problem))

    def _sweep(self) -> None:
        """Expire the leases and the workers that have been silent for too long."""
        self._swept = self._now
        hopeless = self._leases.expire(self._now, not self._broker.work_is_queued(self._connection))
        self._outcomes += [Outcome(job, problem=_LOST) for job in hopeless]
        self._workers = {
            name: seen for name, seen in self._workers.items() if self._now - seen[1] < self._lease
        }
        self._resize()

    def _resize(self) -> None:
        """Set the capacity to enough for the known workers, and a surplus by which new ones are found."""
        slots = sum(slots for slots, _ in self._workers.values())
        self.capacity = min(MAX_IN_FLIGHT, (slots + 1) * BATCHES_PER_SLOT * self._kind.batch_size)
