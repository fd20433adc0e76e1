"""What the review page is sent. Pages go by their place in the sample, so no request can name a file."""

from msgspec import Struct

from ocrtriage.detect.markings import Marking
from ocrtriage.model.labels import Label
from ocrtriage.web.review.evidence import InkRows, Line


class Entry(Struct, frozen=True):
    """What stays the same of a page, even if its file goes."""

    path: str
    page: int
    page_count: int


class Outline(Struct, frozen=True):
    entries: list[Entry]
    is_of_answered: bool
    is_resumed: bool
    kept: int
    """Answers from before the command started: those of a resumed sample, or else all in the catalog."""


class Place(Struct, frozen=True, omit_defaults=True):
    """Where a page stands now, for one reviewer."""

    label: Label | None = None
    flagged: bool = False
    """It has an answer, and the detector says that it needs OCR."""
    done: bool = False
    """It was answered since it was drawn."""
    is_own: bool = False
    """This reviewer gave that answer."""
    elsewhere: bool = False
    """It is dealt to another reviewer."""
    error: str | None = None
    """Why it could not be shown."""


class ReviewState(Struct, frozen=True):
    places: list[Place]
    last: tuple[int, Label] | None
    """The reviewer's latest answer that is not taken back, after its page."""


class Sheet(Struct, frozen=True, kw_only=True):
    """All that is shown of one page."""

    flagged: bool
    reason: str
    confidence: float
    facts: list[str]
    audit: str | None
    wants_comparison: bool
    """Its text or its ink is in doubt, so it is compared with OCR unasked."""
    image: bytes
    size: tuple[float, float]
    """In points."""
    markings: list[Marking]
    failed_lines: list[Line]
    other_lines: list[Line]
    text_is_cut: bool
    ink: InkRows
    minor_ink: InkRows
