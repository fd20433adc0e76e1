"""What the lines read so far say about a doubtful word, and about each cause of a doubt."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ocrtriage.detect import tuning


class Finding(IntEnum):
    """A word has the highest of its causes'."""

    SOUND = 0
    UNKNOWN = 1
    """It was looked at, and that did not tell."""
    OPEN = 2
    """A further line may tell."""
    WRONG = 3


class Cause(NamedTuple):
    """A font's glyph, for the whole file, or a fault of spacing or order on one page."""

    font: Hashable
    """None for a fault."""
    which: Hashable
    in_place: bool = False
    is_digit: bool = False


@dataclass
class Tally:
    agreed: int = 0
    contradicted: int = 0
    """Times that something else was read in its place, though no sure word."""
    readings: Counter[str] = field(default_factory=Counter)
    """For a glyph, what that was."""
    lost: int = 0
    """Times that it cost a sure word."""
    lost_words: set[str] = field(default_factory=set)
    lines: int = 0


_NO_TALLY = Tally()


class Findings:
    def __init__(self) -> None:
        self.tallies: dict[Cause, Tally] = defaultdict(Tally)
        self.words: dict[tuple[Hashable, bool], Tally] = defaultdict(Tally)
        """For a font's doubtful words, and apart its figures. They speak for glyphs that were not read."""
        self.legibility: Counter[Hashable] = Counter()
        """For each font, its lines that agreed on the whole, less those that did not."""
        self.foreign_fonts: set[Hashable] = set()
        """No installed data reads their script, but their text is some language's."""
        self.sound_words: set[tuple[str, str]] = set()
        """Names and compounds that were read as they extract, each with the fault that it seemed to have."""

    def of(self, cause: Cause) -> Finding:
        tally = self.tallies.get(cause, _NO_TALLY)
        against = max(tally.lost, tally.readings.total())
        if cause.font is None:
            return _of_fault(tally)
        if min(tally.lost, len(tally.lost_words)) >= max(tuning.WRONG_MIN_WORDS, tally.agreed + 1):
            return Finding.WRONG
        if max(tally.readings.values(), default=0) >= tuning.WRONG_MIN_TIMES * (1 + tally.agreed) - bool(
            tally.lost
        ):
            return Finding.WRONG
        if tally.agreed > against or (cause.in_place and not against and self.legibility[cause.font] > 0):
            return Finding.SOUND
        words = self.words[cause.font, cause.is_digit]
        if words.contradicted >= tuning.WRONG_MIN_TIMES + words.agreed:
            return Finding.WRONG
        return Finding.OPEN if tally.lines < tuning.LINES_A_CAUSE + against else Finding.UNKNOWN


def _of_fault(tally: Tally) -> Finding:
    """Compounds and names look like faults too, so once a word is lost no other speaks for the rest."""
    against = tally.lost + tally.contradicted
    if against >= tuning.WRONG_MIN_TIMES + tally.agreed:
        return Finding.WRONG
    if not against and tally.agreed >= tuning.SOUND_MIN_TIMES:
        return Finding.SOUND
    return Finding.OPEN if against or tally.lines <= tuning.LINES_A_CAUSE else Finding.UNKNOWN
