"""The runner that the settings ask for."""

from collections.abc import Callable
from typing import Any

from ocrtriage.errors import UsageError
from ocrtriage.runners.base import J, JobKind, Limits, R, Runner
from ocrtriage.runners.local import LocalRunner
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.system import usable_cores
from ocrtriage.workflows import jobs as handlers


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
    if settings.broker and kind.batch_size:
        from ocrtriage.runners.broker.coordinator import BrokerRunner

        return BrokerRunner(kind, settings.broker, settings.lease_seconds, say)
    return open_local_runner(kind, settings, answer=answer)


def open_local_runner(
    kind: JobKind[J, R], settings: Settings, *, answer: Callable[[J, Any], Any] | None = None
) -> LocalRunner[J, R]:
    jobs = settings.jobs or usable_cores()
    return LocalRunner(kind, jobs, limits_of(settings), load_passwords(settings), answer)


def serve(settings: Settings, say: Callable[[str], None], name: str | None = None) -> None:
    """Be a worker behind `settings.broker`, with this machine's own limits and passwords."""
    if not settings.broker:
        raise UsageError("A worker needs --broker URL, or OCRTRIAGE_BROKER.")
    from ocrtriage.runners.broker.worker import Worker

    load_passwords(settings)  # a bad file is better found now than with the first job
    slots = settings.jobs or usable_cores()
    Worker(
        settings.broker, handlers.__name__, lambda kind: open_local_runner(kind, settings), slots, say, name
    ).serve()
