"""What the review page is served from."""

from typing import Protocol

from msgspec import Struct

from ocrtriage.jobs.draw import Pictures
from ocrtriage.model.labels import Answer


class SampleItem(Struct, frozen=True):
    """Where one page of the sample stands."""

    answer: Answer | None
    done: bool
    """It was answered in this session."""
    flagged: bool
    """The detector says that it needs OCR."""


class ReviewState(Struct, frozen=True):
    places: list[SampleItem]
    undoable: int | None
    """The page whose answer would be taken back next."""


class ReviewPage(Struct, frozen=True, kw_only=True):
    """All that is shown of one page."""

    path: str
    page: int
    page_count: int
    reason: str
    confidence: float
    facts: list[str]
    audit: str | None
    pictures: Pictures | None
    error: str | None
    """Why there are no pictures."""


class ReviewBackend(Protocol):
    """Pages are named by their place in the sample, so no request can name a file. Safe for threads."""

    def __len__(self) -> int: ...

    def state(self) -> ReviewState: ...

    def sheet(self, index: int) -> ReviewPage: ...

    def answer(self, index: int, answer: Answer) -> None: ...

    def undo(self) -> None: ...
