"""One worker process, as its supervisor sees it."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from mmap import PAGESIZE
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ocrtriage import system
from ocrtriage.workers import wire
from ocrtriage.workers.base import ONE_THREAD

if TYPE_CHECKING:
    from ocrtriage.workers.fork import Fork

Inbox = SimpleQueue[tuple["WorkerProcess", wire.FromWorker | None]]
_LAST_WORDS_BYTES = 300


class WorkerProcess:
    """Starts a worker, and puts its messages in an inbox, followed by None when it has ended.

    It is a new interpreter that imports only the handler, so the caller's main module is never run again.
    """

    may_fork = False
    """Set by a command that owns its process, and holds no database or lock that a copy would inherit."""

    def __init__(self, setup: wire.Setup, inbox: Inbox) -> None:
        self.tickets: list[int] = []
        """Its jobs, with the one in hand first."""
        self.ready = False
        self.used = False
        self.quiet_seconds = 0.0
        self.busy_seconds = 0.0
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = self._start()
        threading.Thread(target=self._listen, args=(inbox,), daemon=True).start()
        self.send(setup)

    def _start(self) -> "subprocess.Popen[bytes] | Fork":
        """Fork the worker where that is allowed and safe, or else start a new interpreter."""
        if self.may_fork and system.CAN_FORK and threading.active_count() == 1:
            from ocrtriage.workers.fork import Fork

            return Fork(self._log.fileno())
        search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "ocrtriage.workers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, "PYTHONPATH": search_path, **ONE_THREAD},
            start_new_session=True,
        )

    def _listen(self, inbox: Inbox) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as pipe:
                for message in wire.receive(pipe, wire.FromWorker):
                    inbox.put((self, message))
        finally:
            inbox.put((self, None))

    def send(self, message: wire.PipeMessage) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and the inbox will say so
            wire.send(self._process.stdin, message)

    def memory_mb(self, *, with_children: bool) -> float:
        """The worker's resident memory, with its descendants' if `with_children`. 0 if it has gone."""
        if not with_children:
            with suppress(OSError):  # where this exists, a short command is spared the import of psutil
                resident_pages = Path(f"/proc/{self._process.pid}/statm").read_bytes().split()[1]
                return int(resident_pages) * PAGESIZE / (1 << 20)
        import psutil

        total = 0
        with suppress(psutil.Error):
            leader = psutil.Process(self._process.pid)
            total = leader.memory_info().rss
            for child in leader.children(recursive=True) if with_children else ():
                total += child.memory_info().rss
        return total / (1 << 20)

    def stop(self) -> str:
        """Kill the worker and its children. Returns how it ended, with the last line of its stderr."""
        assert self._process.stdin
        system.kill_with_children(self._process.pid)
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):  # a read from a dead share can outlast SIGKILL
            self._process.wait(5)
        with self._log as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
            last_line = log.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([system.describe_exit(self._process.returncode or 0), *last_line])
