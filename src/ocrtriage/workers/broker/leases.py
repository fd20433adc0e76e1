"""The coordinator's account of its jobs. It, not the broker, makes sure that each gets done."""

from collections import deque
from dataclasses import dataclass
from itertools import count
from typing import Generic

from ocrtriage.workers.base import J

MAX_LOSSES = 5


@dataclass(slots=True)
class _Entry(Generic[J]):
    job: J
    since: float | None = None
    """When it was sent, or last reported in hand. None while it waits to be sent."""
    held: bool = False
    losses: int = 0


class LeaseTable(Generic[J]):
    """Tracks each job: unsent, in the broker's queue, or held by a worker that must keep saying so."""

    def __init__(self, lease_seconds: float) -> None:
        self._lease = lease_seconds
        self._entries: dict[int, _Entry[J]] = {}
        self._unsent: deque[int] = deque()
        self._tickets = count()
        self._latest_taken = float("-inf")
        """The queue is first in, first out: whatever was sent before this time has left it."""

    def add(self, job: J) -> None:
        ticket = next(self._tickets)
        self._entries[ticket] = _Entry(job)
        self._unsent.append(ticket)

    def take_batch(self, size: int, now: float) -> dict[int, J]:
        """Mark up to `size` unsent jobs as sent, and return them by ticket.

        A job that was lost twice may be what kills its workers, so it ends its batch.
        """
        batch: dict[int, J] = {}
        while self._unsent and len(batch) < size:
            entry = self._entries.get(ticket := self._unsent.popleft())
            if entry and entry.since is None:
                entry.since, batch[ticket] = now, entry.job
                if entry.losses > 1:
                    break
        return batch

    def renew(self, ticket: int, now: float) -> None:
        """Note that a worker has just reported holding this job."""
        if entry := self._entries.get(ticket):
            if not entry.held and entry.since is not None:
                self._latest_taken = max(self._latest_taken, entry.since)
            entry.since, entry.held = now, True

    def is_open(self, ticket: int) -> bool:
        return ticket in self._entries

    def finish(self, ticket: int) -> J:
        self.renew(ticket, 0)
        return self._entries.pop(ticket).job

    def send_again(self, ticket: int) -> None:
        if entry := self._entries.get(ticket):
            entry.since, entry.held = None, False
            self._unsent.append(ticket)

    def distrust_queue(self, now: float) -> None:
        """After the broker was away, treat queued jobs as possibly lost, and give held ones a new lease."""
        self._latest_taken = now
        for entry in self._entries.values():
            if entry.held:
                entry.since = now

    def expire(self, now: float, queue_is_empty: bool) -> list[J]:
        """Requeue the lost jobs. Drop and return those that were lost with `MAX_LOSSES` workers."""
        hopeless = []
        for ticket, entry in list(self._entries.items()):
            if entry.since is None or now - entry.since < self._lease:
                continue
            entry.losses += entry.held
            if entry.losses >= MAX_LOSSES:
                hopeless.append(self._entries.pop(ticket).job)
            elif entry.held or queue_is_empty or entry.since < self._latest_taken:
                self.send_again(ticket)
        return hopeless
