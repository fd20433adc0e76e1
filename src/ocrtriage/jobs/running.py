"""The runner that the settings ask for."""

from collections.abc import Callable
from typing import Any

from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.settings import Settings, load_passwords, s3_access_of
from ocrtriage.system import usable_cores
from ocrtriage.workers.base import J, JobKind, Limits, R, Runner
from ocrtriage.workers.broker.messages import Terms
from ocrtriage.workers.local import LocalRunner


def limits_of(settings: Settings) -> Limits:
    return Limits(settings.stall_seconds, settings.memory_limit_mb)


def open_runner(
    kind: JobKind[J, R],
    settings: Settings,
    outward: Callable[[J], J | None] | None,
    *,
    answer: Callable[[J, Any], Any] | None = None,
    reporter: Reporter = SILENT,
) -> Runner[J, R]:
    """Open a runner with local workers, or with those behind `settings.broker`.

    `outward`, from `archive.protection`, gives a job in the form that may enter a broker, or None to run it
    locally. It is None itself if the user lets protected text leave this machine. `answer` replies to local
    workers' `context.ask`. `reporter` is told when a broker keeps the run waiting.
    """
    local = open_local_runner(kind, settings, answer=answer)
    if not (settings.broker and kind.batch_size):
        return local
    from ocrtriage.workers.broker.coordinator import BrokerRunner
    from ocrtriage.workers.split import SplitRunner

    terms = Terms(s3_access_of(settings), protected_text=outward is None)
    remote = BrokerRunner(kind, settings.broker, settings.lease_seconds, reporter.say, terms)
    if outward is None:
        return remote
    notice = "What a password hides stays out of the broker, so some files are read on this machine."
    if not load_passwords(settings):
        notice += " It has no passwords: give --password-file here too."
    return SplitRunner(remote, local, outward, lambda: reporter.say(notice))


def open_local_runner(
    kind: JobKind[J, R], settings: Settings, *, answer: Callable[[J, Any], Any] | None = None
) -> LocalRunner[J, R]:
    jobs = settings.jobs or usable_cores()
    return LocalRunner(
        kind, jobs, limits_of(settings), load_passwords(settings), answer, s3_access_of(settings)
    )
