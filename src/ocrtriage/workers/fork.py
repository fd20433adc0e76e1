"""A worker that is a copy of this process, which saves a short command the start of a second interpreter."""

import gc
import os
import sys
import time

from ocrtriage.workers import child
from ocrtriage.workers.base import ONE_THREAD


class Fork:
    """A forked worker, with the part of `subprocess.Popen` that a supervisor uses.

    `log` is the descriptor for its stderr. Importing `multiprocessing` would cost more.
    """

    def __init__(self, log: int) -> None:
        (requests, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self.returncode: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                self._become_worker(requests, replies, log)
            except BaseException:
                sys.excepthook(*sys.exc_info())
            finally:
                os._exit(1)  # it must never return to the command's own code
        os.close(requests)
        os.close(replies)

    def wait(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for the exit, and set `returncode`. A timeout raises nothing."""
        deadline = time.monotonic() + timeout
        while self.returncode is None and time.monotonic() < deadline:
            try:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # SIGCHLD is ignored, so the kernel has kept no status
                ended, status = self.pid, 0
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
            else:
                time.sleep(0.002)

    def _become_worker(self, *standard_streams: int) -> None:
        """In the child, make these descriptors its stdin, stdout and stderr, and run the worker."""
        gc.freeze()  # a collection would write to the inherited objects, and so copy their memory
        os.setsid()
        os.environ.update(ONE_THREAD)
        self.stdin.close()
        self.stdout.close()
        for number, descriptor in enumerate(standard_streams):
            os.dup2(descriptor, number)
        child.main()
