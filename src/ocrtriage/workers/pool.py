"""The child processes behind the library's calls: lent to a call in progress, and kept for the next."""

import atexit
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from msgspec.structs import replace

from ocrtriage import system
from ocrtriage.jobs.judge_stream import KIND, StreamJob
from ocrtriage.jobs.running import limits_of
from ocrtriage.model.results import Result, Verdict
from ocrtriage.settings import Settings, detection_part, unpack_limits_of
from ocrtriage.sources.content import Content
from ocrtriage.workers.base import J, JobKind, Limits, R
from ocrtriage.workers.local import LocalRunner

_idle: defaultdict[tuple[str, int, Limits], list[LocalRunner[Any, Any]]] = defaultdict(list)
_inherited: list[object] = []


def judge_isolated(
    content: Content, named_pdf: bool, settings: Settings, passwords: tuple[str, ...], sample: int | None
) -> Result:
    assert content.size is not None
    job = StreamJob(
        content.head,
        content.size,
        named_pdf,
        detection_part(settings),
        passwords,
        sample,
        unpack_limits_of(settings),
    )
    with content.file, lent_runner(KIND, 1, settings, content.file) as runner:
        [outcome] = runner.run([job])
    result = outcome.result or Result(verdict=Verdict.FAILED, error=outcome.problem)
    return replace(result, sha256=content.sha256, size=content.size)


@contextmanager
def lent_runner(
    kind: JobKind[J, R], jobs: int, settings: Settings, file: BinaryIO
) -> Iterator[LocalRunner[J, R]]:
    """A runner whose workers may ask for spans of the file."""

    def read_at(_: J, span: list[int]) -> bytes:
        file.seek(span[0])
        return file.read(span[1])

    limits = limits_of(settings)
    idle = _idle[kind.handler, jobs, limits]
    try:
        runner = idle.pop()
    except IndexError:
        runner = LocalRunner(kind, jobs, limits)
    try:
        runner.answer = read_at
        yield runner
    except BaseException:
        runner.close()
        raise
    finally:
        runner.answer = None
    idle.append(runner)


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
