"""Progress reports from long-running work."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from ocrtriage.model.records import FileRecord


class Progress(NamedTuple):
    """Where the work stands. Each stage begins with one whose `done` is 0."""

    stage: str = ""
    done: int = 0
    total: int | None = None
    """None while it is not known."""
    unit: str = "files"
    message: str | None = None
    """Something that the user should hear now, such as a file that failed."""
    files: Iterable[FileRecord] = ()
    """Files whose result a scan has just saved. Each comes once. Read them during the call."""


OnProgress = Callable[[Progress], None]


class FileChange(StrEnum):
    """What ocrtriage did to a file, as the log says it."""

    REPLACED = "replaced"
    RESTORED = "restored"
    WRITTEN = "written"
    MOVED_HERE = "moved_here"
    REMOVED = "removed"


class Reporter:
    """Keeps the count, and calls the callback. `log` hears of each file that is changed."""

    def __init__(
        self, callback: OnProgress | None = None, log: Callable[[FileChange, bytes], None] | None = None
    ) -> None:
        self._callback = callback or (lambda progress: None)
        self._now = Progress()
        self.changed = log or (lambda change, path: None)
        self.say_fault: Callable[[str], None] = self.say

    def unattended(self, check: Callable[[], None]) -> "Reporter":
        """A reporter that leaves faults to its caller. Each report calls `check`, which may raise."""

        def callback(progress: Progress) -> None:
            self._callback(progress)
            check()

        reporter = Reporter(callback, self.changed)
        reporter.say_fault = lambda message: None
        return reporter

    def start(self, stage: str, total: int | None = None, unit: str = "files") -> None:
        self._now = Progress(stage, 0, total, unit)
        self._callback(self._now)

    def advance(self, count: int = 1) -> None:
        if count:
            self._now = self._now._replace(done=self._now.done + count)
            self._callback(self._now)

    def say(self, message: str) -> None:
        self._callback(self._now._replace(message=message))

    def saved(self, files: Iterable[FileRecord]) -> None:
        """Pass on the files whose results a scan has just committed."""
        self._callback(self._now._replace(files=files))


SILENT = Reporter()
