"""The child processes behind the library's calls: lent to a call in progress, and kept for the next."""

import atexit
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ocrtriage import system
from ocrtriage.workers.base import JobKind, Limits
from ocrtriage.workers.local import LocalRunner

_idle: defaultdict[Limits, list[LocalRunner[Any, Any]]] = defaultdict(list)
_inherited: list[object] = []
_started_with: dict[str, str] = {}
_READ_BY_WORKERS = ("AWS_", "TESSDATA_PREFIX", "PATH", "TMPDIR")


@contextmanager
def borrowed_runner(kind: JobKind[Any, Any], limits: Limits) -> Iterator[LocalRunner[Any, Any]]:
    """Lend an idle runner, or a new one, for the borrower to set up.

    After an exception its workers may be in mid-job, so they are ended.
    """
    variables = {name: os.environ[name] for name in os.environ if name.startswith(_READ_BY_WORKERS)}
    if variables != _started_with:
        close_idle()
        _started_with.clear()
        _started_with.update(variables)
    idle = _idle[limits]
    try:
        runner = idle.pop()
    except IndexError:
        runner = LocalRunner(kind, 1, limits)
    try:
        yield runner
    except BaseException:
        runner.close()
        raise
    runner.release()
    idle.append(runner)


@atexit.register
def close_idle() -> None:
    """Stop the workers of every runner that is not lent out."""
    for runners in list(_idle.values()):
        with suppress(IndexError):  # another thread may take the last
            while True:
                runners.pop().close()


def _disown() -> None:
    """After a fork, abandon the parent's runners.

    The child must not talk to their workers, nor close pipes whose locks it copied.
    """
    _inherited.extend(_idle.values())
    _idle.clear()


system.after_fork_in_child(_disown)
