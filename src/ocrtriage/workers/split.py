"""A runner that sends some jobs to other machines, and runs here those that must not leave."""

import time
from collections.abc import Callable

from ocrtriage.model.results import Problem
from ocrtriage.workers.base import J, Outcome, R, Runner

HANDED_BACK = Problem("handed_back", "its result may not travel")
"""A remote worker's answer to a job that the coordinator must do itself."""
_TURN_SECONDS = 0.05


class SplitRunner(Runner[J, R]):
    """Runs each job remotely or locally.

    `outward` gives a job in the form that may leave this machine, or None to run it locally.
    """

    def __init__(
        self,
        remote: Runner[J, R],
        local: Runner[J, R],
        outward: Callable[[J], J | None],
        on_local: Callable[[], None],
    ) -> None:
        self._remote, self._local, self._outward = remote, local, outward
        self._on_local: Callable[[], None] | None = on_local
        """Called before the first job that stays."""
        self.capacity = max(remote.capacity, local.capacity)

    def submit(self, job: J) -> None:
        if (travelling := self._outward(job)) is None:
            self._keep(job)
        else:
            self._remote.submit(travelling)
        self.pending += 1

    def collect(self, timeout: float) -> list[Outcome[J, R]]:
        deadline = time.monotonic() + timeout
        while True:
            outcomes = self._take_turns(max(0, deadline - time.monotonic()))
            if outcomes or time.monotonic() >= deadline:
                self.pending -= len(outcomes)
                self.capacity = max(self._remote.capacity, self._local.capacity)
                return outcomes

    def close(self) -> None:
        with self._remote:
            self._local.close()

    def _keep(self, job: J) -> None:
        """Submit a job to the local runner, calling `on_local` before the first."""
        if self._on_local:
            self._on_local()
            self._on_local = None
        self._local.submit(job)

    def _take_turns(self, timeout: float) -> list[Outcome[J, R]]:
        """Collect from both runners, and run locally each job that a remote worker hands back."""
        if not self._remote.pending:
            return self._local.collect(timeout)
        outcomes = self._local.collect(0) if self._local.pending else []
        for outcome in self._remote.collect(min(timeout, _TURN_SECONDS) if self._local.pending else timeout):
            if outcome.problem == HANDED_BACK:
                self._keep(outcome.job)
            else:
                outcomes.append(outcome)
        return outcomes
