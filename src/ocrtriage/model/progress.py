"""How a long piece of work shows that it moves."""

from typing import Protocol


class Watcher(Protocol):
    def start(self, label: str, total: int | None = None, unit: str = "files") -> None: ...

    def advance(self, count: int = 1) -> None: ...


class Unwatched:
    def start(self, label: str, total: int | None = None, unit: str = "files") -> None:
        pass

    def advance(self, count: int = 1) -> None:
        pass


UNWATCHED = Unwatched()
