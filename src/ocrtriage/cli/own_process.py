"""A cheap start and end for a command that has its process to itself."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class OwnProcess:
    """Speeds up a command's imports and exit. It is Click's `obj`, unless another program is the caller."""

    def __init__(self) -> None:
        self._is_light = False

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Turn garbage collection off in the block, and exempt all that exists from later collections.

        Imports make many objects and no garbage.
        """
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.enable()

    def stay_light(self) -> None:
        """Allow forked workers and a quick exit.

        The command must then open no database, and must close what it writes.
        """
        from ocrtriage.workers.process import WorkerProcess

        self._is_light = WorkerProcess.may_fork = True

    def end(self, code: object) -> None:
        """After `stay_light`, stop the workers and exit without Python's cleanup. Otherwise return."""
        if self._is_light and isinstance(code, int):
            from ocrtriage.workers.pool import close_idle

            close_idle()
            with suppress(OSError):  # the usual exit reports it
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(code)
