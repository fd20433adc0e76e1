"""What OCR read on a page."""

import math
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from ocrtriage.model.results import Reason


class OcrStatus(StrEnum):
    """From the best to the worst."""

    VERIFIED = "verified"
    LOW_CONFIDENCE = "low_confidence"
    EMPTY = "empty"
    """OCR found nothing that the page's native text lacks."""
    FAILED = "failed"


class Tier(StrEnum):
    LOCAL = "local"
    CLOUD = "cloud"


class OcrConfig(Struct, frozen=True, kw_only=True):
    """An engine, and how it is set up."""

    engine: str = "tesseract"
    language: str = "eng"
    dpi: int = 300
    min_confidence: float = 0.6
    processor: str | None = None
    """Document AI's."""


class PageState(Struct, frozen=True, gc=False):
    """What has been done for a page that needs OCR."""

    number: int
    reason: Reason
    marked_complex: bool = False
    best: OcrStatus | None = None
    """The best outcome of any reader."""
    with_this_config: OcrStatus | None = None
    in_the_cloud: OcrStatus | None = None


class NativeMatch(StrEnum):
    """The kind of text of the page's own that already gives a recognised word."""

    VISIBLE = "visible"
    HIDDEN = "hidden"


class Word(Struct, frozen=True, array_like=True, omit_defaults=True):
    text: str
    confidence: float
    """From 0 to 1, as the engine reports it."""
    x: float
    y: float
    """The centre, from the top left corner of the page as it is shown. In points; engines use pixels."""
    width: float
    """Along the line, whichever way that runs."""
    height: float
    native_match: NativeMatch | None = None
    native_spelling: str = ""
    """What the page's native text spells at this spot, if it differs and OCR is not sure of the word."""


class Line(Struct, frozen=True, array_like=True):
    words: tuple[Word, ...]
    angle: float = 0.0
    """Degrees anticlockwise from upright."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def direction(self) -> tuple[float, float]:
        """One step along the line, with y growing downwards."""
        return math.cos(math.radians(self.angle)), -math.sin(math.radians(self.angle))


class OcrResult(Struct, frozen=True, kw_only=True):
    page: int
    engine: str
    outcome: OcrStatus
    confidence: float = 0.0
    """The mean over the characters that OCR added to the page's native text."""
    lines: tuple[Line, ...] = ()
    """Everything that was read, in reading order."""
    error: str | None = None

    @classmethod
    def failed(cls, page: int, engine: str, error: str) -> "OcrResult":
        return cls(page=page, engine=engine, outcome=OcrStatus.FAILED, error=error)

    @property
    def words(self) -> Iterator[Word]:
        return (word for line in self.lines for word in line.words)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Reading(Struct, frozen=True):
    """A page's result, and what it took."""

    result: OcrResult
    seconds: float = 0.0
    dpi: float = 0.0
    render_seconds: float = 0.0
    language: str | None = None
    """Of a stored result, which may have been read with other settings."""
