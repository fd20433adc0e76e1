"""A worker that is a copy of this process, which saves a short command the start of a second interpreter."""

import multiprocessing
import os

from ocrtriage.workers import child
from ocrtriage.workers.base import ONE_THREAD


class Fork:
    """As much of `subprocess.Popen` as a supervisor uses."""

    def __init__(self, log: int) -> None:
        (requests, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self._process = multiprocessing.get_context("fork").Process(
            target=self._become_worker, args=(requests, replies, log), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid or 0
        os.close(requests)
        os.close(replies)

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float) -> None:
        self._process.join(timeout)

    def _become_worker(self, *standard_streams: int) -> None:
        os.setsid()
        os.environ.update(ONE_THREAD)
        self.stdin.close()
        self.stdout.close()
        for number, descriptor in enumerate(standard_streams):
            os.dup2(descriptor, number)
        child.main()
