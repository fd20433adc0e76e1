"""What is known of a font and its glyphs while their map is learned."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ocrtriage.model.ocr import MapSource
from ocrtriage.recognition.frames import Frames


class Shape(NamedTuple):
    """A glyph's ink, from its origin, in ems."""

    left: float
    bottom: float
    right: float
    top: float


class CandidateMap(NamedTuple):
    """One candidate map from a font's codes to text."""

    kind: MapSource
    texts: dict[bytes, str]


@dataclass(eq=False)
class GarbledFont:
    key: str
    name: str
    has_ems: bool
    """A Type 3 font's units are arbitrary."""
    glyphs: dict[bytes, "FontGlyph"] = field(default_factory=dict)
    sources: list[CandidateMap] = field(default_factory=list)
    """Candidate maps. The first is what the font extracts as now."""
    source: MapSource = MapSource.SHAPES
    languages: Counter[str] = field(default_factory=Counter)
    """How many of its sample words were read in each language."""

    @property
    def inked(self) -> list["FontGlyph"]:
        return [glyph for glyph in self.glyphs.values() if glyph.shape]

    @property
    def tall(self) -> float:
        """About the height of a capital."""
        if self.has_ems:
            return 0.7
        tops = sorted(glyph.shape.top for glyph in self.inked if glyph.shape)
        return max(tops[len(tops) * 4 // 5], 1e-9) if tops else 0.7


@dataclass(eq=False)
class FontGlyph:
    font: GarbledFont
    code: bytes
    shape: Shape | None = None
    """None if it is blank, or no page shows it."""
    blank: bool = False
    inked_part: Shape | None = None
    """Where its ink lies in the box that it states, from 0 to 1. Set where that box is not to be trusted."""
    leads: bool = False
    """It is an accent that comes before its letter."""
    words: list["SampleWord"] = field(default_factory=list)
    """Some different words that have it."""
    pages_probed: int = 0
    votes: dict[str, list[float]] = field(default_factory=dict)
    """What OCR read in its place, with the confidence of each such word."""
    text: str | None = None
    """The best guess."""
    settled: bool = False

    @property
    def native(self) -> str | None:
        return self.font.sources[0].texts.get(self.code)


class WordPlace(NamedTuple):
    """Where a word is, in points from the top left of what a reader sees."""

    page: int
    x: float
    y: float
    direction: tuple[float, float]
    em: float
    ink: Shape
    """From `x` and `y`, in points along the line and up from it."""


@dataclass(eq=False)
class SampleWord:
    """A word as a page draws it."""

    glyphs: tuple[FontGlyph, ...]
    """From left to right, with each accent after its letter."""
    place: WordPlace
    has_accents: bool
    reading: str | None = None
    """None until it is read."""
    confidence: float = 0.0
    frames: Frames | None = None
