"""The JSON that the review page gets. Pages go by their index in the sample, so no request names a file."""

from msgspec import Struct

from ocrtriage.detect.markings import Marking
from ocrtriage.jobs.marked_lines import InkRows, MarkedLine
from ocrtriage.model.labels import Label


class SampleEntry(Struct, frozen=True):
    """A page's row in the list. It stays if the file is removed."""

    path: str
    page: int
    page_count: int


class SampleInfo(Struct, frozen=True):
    entries: list[SampleEntry]
    shows_answered: bool
    is_resumed: bool
    earlier_answers: int
    """Answers from before the command started: those of a resumed sample, or else all in the catalog."""


class PageStatus(Struct, frozen=True, omit_defaults=True):
    """A page's current answer and lease, as one reviewer sees them."""

    label: Label | None = None
    flagged: bool = False
    """It has an answer, and the detector says that it needs OCR."""
    done: bool = False
    """It was answered after the sample was drawn."""
    is_own: bool = False
    """This reviewer gave that answer."""
    open_elsewhere: bool = False
    """Another reviewer has its lease."""
    error: str | None = None
    """Why it could not be shown."""


class ReviewState(Struct, frozen=True):
    pages: list[PageStatus]
    last: tuple[int, Label] | None
    """The page index and label of the answer that Undo would take back."""


class PageDetails(Struct, frozen=True, kw_only=True):
    """All that is shown of one page."""

    flagged: bool
    reason: str
    confidence: float
    facts: list[str]
    audit: str | None
    compares_at_once: bool
    """Its text or its ink is in doubt, so it is compared with OCR without a key press."""
    image: bytes
    size: tuple[float, float]
    """In points."""
    markings: list[Marking]
    failed_lines: list[MarkedLine]
    """Those with a word that the detector or an audit found wrong."""
    other_lines: list[MarkedLine]
    text_is_cut: bool
    ink: InkRows
    unmatched_ink: InkRows
    minor_ink: InkRows
