"""The child processes behind `inspect`: one for each call in progress, kept for the next."""

import atexit
from collections import defaultdict

from msgspec.structs import replace

from ocrtriage import system
from ocrtriage.results import Result, Verdict
from ocrtriage.runners.base import Limits
from ocrtriage.runners.local import LocalRunner
from ocrtriage.settings import Settings, detection_part
from ocrtriage.sources.content import Readable, spool
from ocrtriage.workflows.jobs.judge_stream import KIND, StreamJob
from ocrtriage.workflows.running import limits_of

_idle: defaultdict[Limits, list[LocalRunner[StreamJob, Result]]] = defaultdict(list)
_inherited: list[object] = []


def judge_isolated(
    file: Readable, named_pdf: bool, settings: Settings, passwords: tuple[str, ...], sample: int | None
) -> Result:
    try:
        content = spool(file)
    except OSError as error:
        return Result.unjudged(Verdict.FAILED, "read_error", f"the file cannot be read: {error}")

    def read_at(_: StreamJob, span: list[int]) -> bytes:
        content.file.seek(span[0])
        return content.file.read(span[1])

    assert content.size is not None
    job = StreamJob(content.head, content.size, named_pdf, detection_part(settings), passwords, sample)
    limits = limits_of(settings)
    try:
        runner = _idle[limits].pop()
    except IndexError:
        runner = LocalRunner(KIND, 1, limits)
    try:
        runner.answer = read_at
        [outcome] = runner.run([job])
    except BaseException:
        runner.close()
        raise
    finally:
        runner.answer = None
        content.file.close()
    _idle[limits].append(runner)
    result = outcome.result or Result(verdict=Verdict.FAILED, error=outcome.problem)
    return replace(result, sha256=content.sha256, size=content.size)


@atexit.register
def _close_idle() -> None:
    for runners in list(_idle.values()):
        while runners:
            runners.pop().close()


def _disown() -> None:
    """A forked process must not talk to its parent's children, nor close pipes whose locks it copied."""
    _inherited.extend(_idle.values())
    _idle.clear()


system.after_fork_in_child(_disown)
