"""A page's doubtful words: which to read next, and how many are wrong at least and at most. Reads nothing."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.words.doubts import (
    BESIDE_WRONG,
    FIGURE,
    GLUED,
    IDEOGRAPH,
    LISTED,
    ODD_LINE,
    PARTED,
    SPACED,
    UNACCENTED,
    DoubtfulWord,
    is_glyph,
)
from ocrtriage.detect.words.word_test import Weight, weigh
from ocrtriage.language.kinds import Kind, kind_of, letters_in
from ocrtriage.verification.glyphs import GlyphEvidence
from ocrtriage.verification.results import TextStatus, Verification, WordAlignment

RIGHT, UNKNOWN, WRONG = TextStatus


class Excerpt(NamedTuple):
    """A part of one line to read, for the sake of a word in it."""

    line: int
    start: int
    end: int
    word: DoubtfulWord


@dataclass
class _Tally:
    """Counts for the words of one kind that were read."""

    right_letters: int = 0
    wrong_letters: int = 0
    wrong_words: set[str] = field(default_factory=set)
    unknown_words: int = 0
    excerpts: int = 0
    """That were read for their sake."""


class WordSample:
    """Chooses which of a page's doubtful words to OCR, and estimates how many letters are wrong.

    A word is in doubt for its glyphs, or for being of a kind that is often wrong.
    A glyph is right or wrong everywhere. Of a kind, the words that were read stand for the rest.
    """

    def __init__(
        self,
        text: str,
        glyphs: str,
        lines: Sequence[range],
        words: Iterable[DoubtfulWord],
        evidence: GlyphEvidence,
        *,
        whole_lines: bool = False,
    ) -> None:
        """With `whole_lines`, no part of a line can be drawn alone."""
        self._whole_lines = whole_lines
        self._text, self._glyphs, self._lines, self._evidence = text, glyphs, lines, evidence
        self._starts = [line.start for line in lines]
        self._open: dict[str, dict[DoubtfulWord, None]] = defaultdict(dict)
        """By their causes, those that have not been read."""
        self._in_line: dict[int, list[DoubtfulWord]] = defaultdict(list)
        self._letters: Counter[str] = Counter()
        """Of the open words, by their causes."""
        for word in sorted(words):
            line = bisect_right(self._starts, word.start) - 1
            if line >= 0 and word.start < lines[line].stop:
                self._add(word, line)
        self._kinds = {
            causes: _kind(list(group), text) for causes, group in self._open.items() if is_glyph(causes[0])
        }
        self._suspects = set("".join(self._kinds))
        self._tallies: dict[str, _Tally] = defaultdict(_Tally)
        """By kind. That of glyphs is "", and stands for no unread word."""
        self.settled: dict[TextStatus, list[DoubtfulWord]] = {status: [] for status in TextStatus}
        self._lost: dict[tuple[int, str], int] = {}
        """The letters of each word that was read and that the text lacks, in doubt or not."""
        self._refuted: dict[str, float] = {}
        """How much each of those words weighs against the idea that all are slips."""
        self._has_wrong_glyph = False
        self._followed: set[int] = set()
        self._spellings_read: set[str] = set()
        self._settle_glyphs()

    def _add(self, word: DoubtfulWord, line: int) -> None:
        if word not in self._open[word.causes]:
            self._open[word.causes][word] = None
            self._in_line[line].append(word)
            self._letters[word.causes] += word.letters

    @property
    def unread(self) -> list[DoubtfulWord]:
        return [word for group in self._open.values() for word in group]

    def least(self) -> Weight:
        """A low estimate of the wrong letters.

        0 while only a word or two differ, which may be OCR's slips.
        """
        if not self._has_wrong_glyph and sum(self._refuted.values()) < tuning.WRONG_MIN_WORDS:
            return Weight(0, 0)
        in_lines, scattered = weigh(self.settled[WRONG], self._text)
        scattered = max(scattered, sum(self._lost.values()) - in_lines)
        likely = sum(letters * self._share(causes, wrong=False) for causes, letters in self._letters.items())
        unknown = (word for word in self.settled[UNKNOWN] if word.causes != BESIDE_WRONG)
        likely += sum(word.letters * self._share(word.causes, wrong=False) for word in unknown)
        return Weight(in_lines, scattered + round(likely))

    def likely(self) -> Weight:
        """Estimate the wrong letters, if unread words are wrong as often as those that were read."""
        right, wrong = (sum(word.letters for word in self.settled[status]) for status in (RIGHT, WRONG))
        least, most = self.least(), self.most()
        share = wrong / (right + wrong + tuning.BENEFIT_LETTERS_OF_A_FAULT)
        return Weight(
            *(round(low + share * max(high - low, 0)) for low, high in zip(least, most, strict=True))
        )

    def most(self) -> Weight:
        """A high estimate of the wrong letters, if the next words to be read proved wrong."""
        possible = {causes: self._share(causes) for causes, group in self._open.items() if group}
        whole = [word for causes, share in possible.items() if share == 1 for word in self._open[causes]]
        in_lines, scattered = weigh(sorted([*self.settled[WRONG], *whole]), self._text)
        scattered = max(scattered, sum(self._lost.values()) - in_lines)
        rest = sum(share * self._letters[causes] for causes, share in possible.items() if share < 1)
        return Weight(in_lines, scattered + round(rest))

    def may_reach(self, is_enough: Callable[[Weight], bool]) -> bool:
        """Whether `is_enough` holds for the high estimate.

        Lines weigh more than scattered words, and take longer to count, so a scattered count is tried first.
        """
        unread = sum(self._share(causes) * letters for causes, letters in self._letters.items())
        return is_enough(Weight(0, round(unread))) or is_enough(self.most())

    def _share(self, causes: str, *, wrong: bool = True) -> float:
        """Estimate what share of the unread words with these causes is wrong.

        It assumes that the next few to be read prove wrong, or without `wrong` that they prove right.
        """
        kind = self._kinds.get(causes, causes)
        tally, benefit = (
            self._tallies[kind],
            tuning.BENEFIT_LETTERS.get(kind, tuning.BENEFIT_LETTERS_OF_A_FAULT),
        )
        told = tally.right_letters + tally.wrong_letters
        if not kind:
            return wrong
        spread = min(self._letters[causes] // tuning.LETTERS_A_SPREAD_EXCERPT, tuning.SPREAD_EXCERPTS)
        if wrong and kind in (LISTED, UNACCENTED, FIGURE) and tally.excerpts < spread:
            return 1  # a whole passage can be wrong, and right words elsewhere say nothing of that
        if not wrong and len(tally.wrong_words) < tuning.WRONG_MIN_WORDS:
            return 0
        if not told and tally.unknown_words >= tuning.SAMPLE_MAX_UNKNOWN_WORDS:  # no further try would tell
            return 0
        return (tally.wrong_letters + benefit * wrong) / (told + benefit)

    def next_excerpt(self) -> Excerpt | None:
        """Choose what to OCR next: a word whose cause leaves the most letters in doubt. None if none does."""
        worth: Counter[str] = Counter()
        for causes, group in self._open.items():
            for cause in causes if group else ():
                if cause not in self._evidence.statuses:
                    worth[cause] += round(self._letters[causes] * (self._share(causes) + 0.001)) + 1
        if not worth:
            return None
        cause = max(worth, key=worth.__getitem__)
        if is_glyph(cause):
            groups = (group for causes, group in self._open.items() if cause in causes)
            word = max((word for group in groups for word in group), key=lambda word: self._gain(word, worth))
        else:
            words = list(self._open[cause])
            self._tallies[cause].excerpts += 1
            word = words[int(len(words) * (self._tallies[cause].excerpts * tuning.GOLDEN_SECTION % 1))]
        return self._around(word)

    def _gain(self, word: DoubtfulWord, worth: Counter[str]) -> tuple[bool, int]:
        """Rank a word by how much doubt reading it would settle. One in a long line is read better.

        A new spelling comes first, since it takes two different words to refute a glyph.
        """
        line = self._lines[bisect_right(self._starts, word.start) - 1]
        size = min(len(line), tuning.EXCERPT_CHARS) + min(word.end - word.start, tuning.EXCERPT_MIN_CHARS)
        is_new = self._text[word.start : word.end] not in self._spellings_read
        return is_new, size * sum(worth[glyph] for glyph in word.causes)

    def _around(self, word: DoubtfulWord) -> Excerpt:
        """Build a word's excerpt, with the next doubtful words that are near and a margin on each side."""
        number = bisect_right(self._starts, word.start) - 1
        line, reach = self._lines[number], word.start + tuning.EXCERPT_CHARS
        reach += self._text.count(" ", word.start, min(word.end, reach))  # they may take up no room
        if self._whole_lines:
            return Excerpt(number, line.start, line.stop, word)
        end = min(word.end, reach)
        for other in self._in_line[number]:
            if (
                end < other.end <= reach
                and other.start <= end + tuning.EXCERPT_GAP
                and other in self._open[other.causes]
                and (other.causes == word.causes or other.causes not in (LISTED, UNACCENTED))
            ):
                end = other.end
        # A stray sign may have parted the word, and the word at a cut edge refutes nothing.
        before = self._text.rfind(" ", max(word.start - tuning.EXCERPT_GAP, 0), word.start)
        after = self._text.find(" ", end, end + tuning.EXCERPT_GAP)
        start, end = word.start if before < 0 else before + 1, max(after, end)
        margin = max((tuning.EXCERPT_MIN_CHARS - (end - start)) // 2, tuning.EXCERPT_MARGIN)
        # A parted word may go on beyond its doubtful pieces.
        margin += tuning.EXCERPT_GAP * (word.causes in (PARTED, SPACED))
        return Excerpt(number, max(start - margin, line.start), min(end + margin, line.stop), word)

    def note(self, excerpt: Excerpt, verification: Verification | None) -> None:
        """Record an excerpt's result, and settle its words and glyphs. None means it could not be read."""
        start, end = excerpt.start, excerpt.end
        self._spellings_read.add(self._text[excerpt.word.start : excerpt.word.end])
        if is_glyph(excerpt.word.causes[0]) or verification:
            self._evidence.note(self._glyphs[start:end], verification, self._suspects)
        lost = verification.words_that_are(WRONG) if verification else []
        for word in lost:
            self._lost[excerpt.line, word.reading] = letters_in(word.reading)
            is_like = verification and verification.legible
            self._refuted[word.reading] = 1 if is_like else tuning.UNLIKE_LINE_WEIGHT
        line = self._lines[excerpt.line]
        inner = range(start + (start > line.start), end + (end == line.stop))  # a word at a cut is not whole
        for doubt in self._in_line[excerpt.line]:
            is_inside = doubt.start in inner and doubt.end in inner
            if doubt in self._open[doubt.causes] and (is_inside or doubt is excerpt.word):
                places = range(max(doubt.start - start, 0), min(doubt.end, end) - start)
                self._close(doubt, self._status(doubt, excerpt, places, verification))
        if len(lost) > 1 and excerpt.line not in self._followed:
            self._followed.add(excerpt.line)
            self._doubt_rest(line, excerpt)
        self._settle_glyphs()

    def _doubt_rest(self, line: range, excerpt: Excerpt) -> None:
        """Put the rest of an excerpt's line in doubt: faults come by the line, and not all look wrong."""
        for rest in (range(line.start, excerpt.start), range(excerpt.end, line.stop)):
            for start in rest[:: tuning.EXCERPT_CHARS]:
                end = min(start + tuning.EXCERPT_CHARS, rest.stop)
                self._add(
                    DoubtfulWord(start, end, letters_in(self._text[start:end]), BESIDE_WRONG), excerpt.line
                )

    def _status(
        self, doubt: DoubtfulWord, excerpt: Excerpt, places: range, verification: Verification | None
    ) -> TextStatus:
        """Judge a doubtful word by its excerpt's verification. `places` are its indexes in the excerpt."""
        if verification is None:
            return UNKNOWN
        there = [word for word in verification.words if _overlaps(word, places)]
        lost = sum(len(word.reading) for word in there if word.status is WRONG)
        spelt = self._text[excerpt.start + places.start : excerpt.start + places.stop]
        if is_glyph(doubt.causes[0]):
            own = [at for at in places if self._glyphs[excerpt.start + at] in doubt.causes]
            worst = max((verification.characters[at] for at in own), default=UNKNOWN)
            return WRONG if worst is WRONG and lost else min(worst, UNKNOWN)
        if doubt.causes == BESIDE_WRONG:  # its wrong words are counted as they are read
            return UNKNOWN
        if doubt.causes == GLUED:
            lost = sum(
                len(word.reading) for word in there if word.status is WRONG and word.reading in spelt.lower()
            )
        if lost >= tuning.WRONG_WORD_SHARE * (len(spelt) - spelt.count(" ")) > 0:
            return WRONG
        if doubt.causes == ODD_LINE:
            return RIGHT if verification.legible and not lost else UNKNOWN
        statuses = [*(verification.characters[at] for at in places), *(word.status for word in there)]
        return min(max(statuses, default=UNKNOWN), UNKNOWN)

    def _close(self, word: DoubtfulWord, status: TextStatus) -> None:
        """Move a word from the unread to the settled ones, and count it for its kind."""
        del self._open[word.causes][word]
        self._letters[word.causes] -= word.letters
        self.settled[status].append(word)
        tally = self._tallies[self._kinds.get(word.causes, word.causes)]
        tally.right_letters += word.letters * (status is RIGHT)
        tally.wrong_letters += word.letters * (status is WRONG)
        if status is WRONG:
            tally.wrong_words.add(self._text[word.start : word.end])
        tally.unknown_words += status is UNKNOWN

    def _settle_glyphs(self) -> None:
        """Settle the words whose glyphs' statuses are now known. A word takes its worst glyph's status."""
        statuses = self._evidence.statuses
        for causes, group in self._open.items():
            found = [statuses[glyph] for glyph in causes if glyph in statuses] if is_glyph(causes[0]) else []
            if group and found and (len(found) == len(causes) or WRONG in found):
                self._has_wrong_glyph |= WRONG in found
                for word in list(group):
                    self._close(word, max(found))
        wrong = self._evidence.wrong
        if wrong and (
            refuted := [word for word in self.settled[UNKNOWN] if not wrong.isdisjoint(word.causes)]
        ):
            self.settled[UNKNOWN] = [word for word in self.settled[UNKNOWN] if wrong.isdisjoint(word.causes)]
            self.settled[WRONG] += refuted
            self._has_wrong_glyph = True


def _kind(words: Sequence[DoubtfulWord], text: str) -> str:
    """The kind of words in doubt for the same glyphs: IDEOGRAPH for a rare one, and otherwise empty."""
    is_rare = len(words) < tuning.FREQUENT_IDEOGRAPH and kind_of(text[words[0].start]) == Kind.UNSPACED
    return IDEOGRAPH if is_rare else ""


def _overlaps(word: WordAlignment, places: range) -> bool:
    return word.places.start < places.stop and word.places.stop > places.start
