"""What OCR read on a page."""

import math
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from ocrtriage.model.results import Reason

UNREAD = "\ufffd"
"""In a font's map, the text of a glyph that could not be read."""
CLOUD_ENGINES = ("google",)
VLM = "vlm:"
"""The prefix of a vision model's engine name. The model's own name follows."""


class OcrStatus(StrEnum):
    """The outcome of OCR on a page, from the best to the worst."""

    VERIFIED = "verified"
    LOW_CONFIDENCE = "low_confidence"
    EMPTY = "empty"
    """OCR found nothing that the page's native text lacks."""
    FAILED = "failed"


class Doubt(StrEnum):
    """Why a reading is not verified."""

    MISSING_LANGUAGE = "missing_language"
    MISSING_SCRIPT = "missing_script"
    """No installed language has its script, so the missing one is only the likeliest."""
    OTHER_LANGUAGE = "other_language"
    UNREAD_WRITING = "unread_writing"
    UNSURE_WORDS = "unsure_words"
    UNCHECKED_WORDS = "unchecked_words"
    COPY_CHECK = "copy_check"
    OUTDATED = "outdated"

    @property
    def meaning(self) -> str:
        return _DOUBTS[self]

    @property
    def is_for_want_of_data(self) -> bool:
        return self in (Doubt.MISSING_LANGUAGE, Doubt.MISSING_SCRIPT)


_DOUBTS = {
    Doubt.MISSING_LANGUAGE: "the data for its language is not installed",
    Doubt.MISSING_SCRIPT: "no language with its script is installed",
    Doubt.OTHER_LANGUAGE: "the text is not in the language that it was read in",
    Doubt.UNREAD_WRITING: "some writing could not be read",
    Doubt.UNSURE_WORDS: "more than one word in ten may be wrong",
    Doubt.UNCHECKED_WORDS: "a vision model gave words that could not be checked against the page",
    Doubt.COPY_CHECK: "the check of the searchable copy disagrees with the reading",
    Doubt.OUTDATED: "an earlier version read it, and that reading fails the present checks",
}


class Tier(StrEnum):
    LOCAL = "local"
    CLOUD = "cloud"


class OcrConfig(Struct, frozen=True, kw_only=True):
    """An engine, and how it is set up."""

    engine: str = "tesseract"
    language: str = "auto"
    dpi: int = 300
    min_confidence: float = 0.6
    processor: str | None = None
    """Document AI's."""
    models: str | None = None
    """A folder to take RapidOCR's model from."""
    endpoint: str | None = None
    """Where a remote engine's pages go."""
    prompt: str | None = None

    @property
    def vlm_model(self) -> str | None:
        return self.engine.removeprefix(VLM) if self.engine.startswith(VLM) else None

    @property
    def is_remote(self) -> bool:
        return self.engine in CLOUD_ENGINES or self.vlm_model is not None

    @property
    def tier(self) -> Tier:
        return Tier.CLOUD if self.is_remote else Tier.LOCAL


class PageState(Struct, frozen=True, gc=False):
    """What has been done for a page that needs OCR."""

    number: int
    reason: Reason
    marked_complex: bool = False
    best: OcrStatus | None = None
    """The best outcome of any reader."""
    with_this_config: OcrStatus | None = None
    in_the_cloud: OcrStatus | None = None
    doubt: Doubt | None = None
    """Of the best reading."""


class NativeMatch(StrEnum):
    """The kind of text of the page's own that already gives a recognised word."""

    VISIBLE = "visible"
    HIDDEN = "hidden"


class OcrWord(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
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
    runner_up: str = ""
    """The next likeliest reading of a doubtful word. Several are parted by spaces."""
    unchecked: bool = False
    """A vision model gave it, and the ink neither confirms nor refutes it."""

    @property
    def is_native(self) -> bool:
        """Whether it was taken from the page's native text, not read."""
        return self.native_match is NativeMatch.VISIBLE and self.confidence == 1


class OcrLine(Struct, frozen=True, array_like=True):
    words: tuple[OcrWord, ...]
    angle: float = 0.0
    """Degrees anticlockwise from upright."""
    language: str | None = None
    """The language that it was read in, if the engine tells. Tesseract's names, joined by `+`."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def direction(self) -> tuple[float, float]:
        """One step along the line, with y growing downwards."""
        return math.cos(math.radians(self.angle)), -math.sin(math.radians(self.angle))


class WrongRun(Struct, frozen=True, array_like=True, gc=False):
    """Native characters that do not spell what they show, and that the reading replaces."""

    start: int
    stop: int
    """Indices into PDFium's text of the page."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in the coordinates of a `OcrWord`."""


class Grid(Struct, frozen=True, array_like=True):
    """The rules of a table."""

    x: float
    y: float
    """A corner, in the coordinates of a `OcrWord`."""
    angle: float
    columns: tuple[float, ...]
    rows: tuple[float, ...]
    """How far each rule lies from that corner: along a line at this angle, and below it."""


class MapSource(StrEnum):
    """What told most of a font's map. Whichever it is, OCR has checked it."""

    OWN_MAP = "its own map"
    GLYPH_NAMES = "its glyph names"
    CMAP_TABLE = "its cmap table"
    ENCODING = "a known encoding"
    SHAPES = "its glyphs' shapes"


class FontMap(Struct, frozen=True):
    """What the codes of a garbled font stand for."""

    font: str
    """A digest of the font, which finds it again in the same file."""
    name: str
    source: MapSource
    texts: dict[str, str]
    """By code, in hexadecimal."""


class RepairPlan(Struct, frozen=True):
    """What was learned of the fonts of one page."""

    maps: tuple[FontMap, ...]
    doubtful_glyphs: int
    """How often the page shows a glyph whose text is not settled."""
    languages: tuple[str, ...]
    """The languages that its fonts were read in."""


class OcrResult(Struct, frozen=True, kw_only=True):
    page: int
    engine: str
    outcome: OcrStatus
    confidence: float = 0.0
    """The mean over the characters that OCR added to the page's native text."""
    lines: tuple[OcrLine, ...] = ()
    """The page's words in reading order: what was read, and sound native words as visible native matches."""
    error: str | None = None
    language: str | None = None
    """Tesseract's name for the page's main language."""
    missing_language: str | None = None
    """One that the page needs, and whose data is not installed."""
    doubt: Doubt | None = None
    wrong_runs: tuple[WrongRun, ...] = ()
    grids: tuple[Grid, ...] = ()
    font_maps: tuple[FontMap, ...] = ()
    """The page's native words are those that it gives once its fonts have these maps."""
    repaired: bool = False
    """No word of it was read from pixels."""
    in_layer: bool = False
    """The page is a copy's, and its text layer was made from this, the whole text of the original page."""

    @classmethod
    def failed(cls, page: int, engine: str, error: str) -> "OcrResult":
        return cls(page=page, engine=engine, outcome=OcrStatus.FAILED, error=error)

    @property
    def adds_text(self) -> bool:
        """Whether a searchable copy would differ from the original on this page."""
        has_new_words = self.outcome in (OcrStatus.VERIFIED, OcrStatus.LOW_CONFIDENCE) and bool(self.lines)
        return has_new_words or bool(self.font_maps or self.wrong_runs)

    @property
    def words(self) -> Iterator[OcrWord]:
        return (word for line in self.lines for word in line.words)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Reading(Struct, frozen=True):
    """A page's result, with the time that it took and its resolution."""

    result: OcrResult
    seconds: float = 0.0
    dpi: float = 0.0
    render_seconds: float = 0.0
