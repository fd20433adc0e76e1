"""How long work tells its caller that it moves."""

from collections.abc import Callable, Iterable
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


class Reporter:
    """Keeps the count, and calls the callback."""

    def __init__(self, callback: OnProgress | None = None) -> None:
        self._callback = callback or (lambda progress: None)
        self._now = Progress()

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
