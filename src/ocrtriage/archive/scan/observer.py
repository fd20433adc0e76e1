"""What a scan tells its caller while it runs."""

from collections.abc import Iterator

from ocrtriage.model.locations import Notice
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Problem


class Observer:
    """Hears nothing. Override what is of interest."""

    def listing(self) -> None:
        pass

    def judging(self, total: int) -> None:
        pass

    def unpacking(self, total: int) -> None:
        """Members are classified next. It comes once for each depth."""

    def advance(self, files: int) -> None:
        pass

    def fault(self, notice: Notice) -> None:
        pass

    def failed(self, uri: bytes, problem: Problem) -> None:
        pass

    def remark(self, message: str) -> None:
        pass

    def settled(self, files: Iterator[FileRecord]) -> None:
        """Files whose result is in the catalog. Each comes once, a container after its members."""
