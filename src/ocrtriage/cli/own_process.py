"""A cheap start and end for a command that has its process to itself."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class OwnProcess:
    """Click's `obj`, unless another program calls the command."""

    def __init__(self) -> None:
        self._is_light = False

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Imports make many objects and no garbage, so the collector need never look at them."""
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.enable()

    def stay_light(self) -> None:
        """Promise to open no database and to close what is written. Then it may fork, and end at once."""
        from ocrtriage.workers.process import WorkerProcess

        self._is_light = WorkerProcess.may_fork = True

    def end(self, code: object) -> None:
        """End without freeing each object, if that is safe. Otherwise return."""
        if self._is_light and isinstance(code, int):
            from ocrtriage.workers.pool import close_idle

            close_idle()
            with suppress(OSError):  # the usual exit reports it
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(code)
