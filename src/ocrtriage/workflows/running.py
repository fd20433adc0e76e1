"""The runner that the settings ask for."""

from collections.abc import Callable
from typing import Any

from ocrtriage.runners.base import J, JobKind, Limits, R, Runner
from ocrtriage.runners.local import LocalRunner
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.system import usable_cores


def limits_of(settings: Settings) -> Limits:
    return Limits(settings.stall_seconds, settings.memory_limit_mb)


def open_runner(
    kind: JobKind[J, R],
    settings: Settings,
    *,
    answer: Callable[[J, Any], Any] | None = None,
    say: Callable[[str], None] = lambda message: None,
) -> Runner[J, R]:
    """Local workers, or those behind `settings.broker`. `say` hears when a broker keeps the run waiting."""
    return open_local_runner(kind, settings, answer=answer)


def open_local_runner(
    kind: JobKind[J, R], settings: Settings, *, answer: Callable[[J, Any], Any] | None = None
) -> LocalRunner[J, R]:
    jobs = settings.jobs or usable_cores()
    return LocalRunner(kind, jobs, limits_of(settings), load_passwords(settings), answer)
