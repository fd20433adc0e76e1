"""One page's doubtful words: which to read next, and what they weigh after each reading."""

import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import char_stats
from ocrtriage.detect.fonts.doubts import is_unlike_language
from ocrtriage.detect.pixels.agreement import letters_in
from ocrtriage.detect.pixels.line_comparison import LineComparison, Outcome
from ocrtriage.detect.pixels.page_text import PageText, TextLine
from ocrtriage.detect.pixels.word_findings import Cause, Finding, Findings
from ocrtriage.detect.words.doubts import FAULTS, DoubtfulWord
from ocrtriage.detect.words.kinds import Kind, kind_of
from ocrtriage.detect.words.word_test import fills, weigh
from ocrtriage.model.evidence import FontCheck


class Excerpt(NamedTuple):
    line: TextLine
    start: int
    end: int
    words: list[DoubtfulWord]


class PageDoubts:
    def __init__(
        self, number: int, page: PageText, words: Sequence[DoubtfulWord], findings: Findings
    ) -> None:
        self._page, self._findings = page, findings
        words = [word for word in words if self._spelling(word) not in findings.sound_words]
        distinct = {word.causes for word in words}
        self._causes = {glyph: self._cause(glyph, number) for glyph in set("".join(distinct))}
        """By the characters of `DoubtfulWord.causes`."""
        self._fonts = {causes: self._causes[causes[0]].font for causes in distinct}
        self._lines: dict[TextLine, list[DoubtfulWord]] = defaultdict(list)
        starts = [line.start for line in page.lines]
        for word in sorted(words):
            at = bisect_right(starts, word.start) - 1
            if at >= 0 and word.start < page.lines[at].end:
                self._lines[page.lines[at]].append(word)
        self._seen: dict[DoubtfulWord, Finding] = {}
        self._lost_beside = 0
        """Letters of lost words that were in no doubt."""
        self._disordered: set[TextLine] = set()
        self._found: dict[DoubtfulWord, Finding] = {}
        self._update()

    def _spelling(self, word: DoubtfulWord) -> tuple[str, str]:
        return self._page.text[word.start : word.end], word.causes

    def _cause(self, glyph: str, page: int) -> Cause:
        if glyph in FAULTS:
            return Cause(None, (glyph, page))
        font, code = self._page.table.font(glyph), self._page.table.code(glyph)
        return Cause(font.key, code, font.is_in_place(code), chr(font.point(code)).isdigit())

    def _update(self) -> None:
        findings, text = self._findings, self._page.text
        known = {glyph: findings.of(cause) for glyph, cause in self._causes.items()}
        worst = {causes: max(map(known.__getitem__, causes)) for causes in self._fonts}
        foreign = findings.foreign_fonts
        for words in self._lines.values():
            for word in words:
                found, seen = worst[word.causes], self._seen.get(word)
                if (
                    foreign
                    and self._fonts[word.causes] in foreign
                    and _is_foreign(text[word.start : word.end])
                ):
                    found = Finding.SOUND
                self._found[word] = (
                    found if seen is None or (seen is Finding.UNKNOWN and found is not Finding.OPEN) else seen
                )

    def weigh(self, least: Finding) -> FontCheck:
        """The words with this finding or a worse one. Of a legible font, open ones make no wrong line."""
        whole = {word for line in self._disordered for word in self._lines[line]}
        counted = [word for word, found in self._found.items() if found >= least and word not in whole]
        apart = {
            word for word in counted if self._found[word] is not Finding.WRONG and self._is_legible(word)
        }
        in_lines, scattered = weigh((word for word in counted if word not in apart), self._page.text)
        scattered += sum({word.end: word.letters for word in apart}.values()) + self._lost_beside
        scattered += sum(letters_in(self._page.text[line.start : line.end]) for line in self._disordered)
        return FontCheck(garbled_chars=in_lines, misspelt_chars=scattered)

    def _is_legible(self, word: DoubtfulWord) -> bool:
        return self._findings.legibility[self._fonts[word.causes]] > 0

    def conclusion(self, *, out_of_lines: bool) -> FontCheck:
        """Running text that no reading bore out is not sound. Nor is what was left unread."""
        check = self.weigh(Finding.WRONG)
        text = self._page.text
        is_main = 2 * self._unknown_chars() > len(text) - text.count(" ")
        for line, words in self._lines.items():
            if chars := self._running_chars(
                is_main, line, [word for word in words if self._found[word] is Finding.UNKNOWN]
            ):
                stats = char_stats(self._page.text[line.start : line.end])
                if stats.lost * 2 > stats.chars or is_unlike_language(stats):
                    check.garbled_chars += chars
                else:
                    check.unsettled_chars += chars
        if out_of_lines:
            unread = [
                word
                for word, found in self._found.items()
                if found is Finding.OPEN and self._is_against(word)
            ]
            check.unsettled_chars += sum(word.end - word.start for word in unread)
        return check

    @property
    def has_lead(self) -> bool:
        """Whether there is evidence against a word that is still open."""
        return any(found is Finding.OPEN and self._is_against(word) for word, found in self._found.items())

    def _is_against(self, word: DoubtfulWord) -> bool:
        """Formulas and code can use up a page's lines, so it takes some evidence against a word."""
        tallies = (self._findings.tallies[self._causes[glyph]] for glyph in word.causes)
        return (
            any(tally.lost + tally.contradicted + tally.readings.total() > tally.agreed for tally in tallies)
            or self._findings.legibility[self._fonts[word.causes]] <= -tuning.WRONG_MIN_TIMES
        )

    def _running_chars(self, is_main: bool, line: TextLine, words: Sequence[DoubtfulWord]) -> int:
        """A formula changes fonts too often to be running text, unless it is most of the page."""
        text, glyphs = self._page.text, self._page.glyphs
        extracted = text[line.start : line.end]
        words = [word for word in words if word.causes not in FAULTS and not self._is_legible(word)]
        if not words or not fills(words, text, extracted) or _is_maths(extracted):
            return 0
        by_font: Counter[Hashable] = Counter()
        for word in words:
            by_font[self._fonts[word.causes]] += word.end - word.start
        varied = len(set(glyphs[line.start : line.end])) >= tuning.ALPHABET_MIN_CODES
        return (
            by_font.total()
            if varied and (max(by_font.values()) >= tuning.RUNNING_LINE_MIN_CHARS or is_main)
            else 0
        )

    def _unknown_chars(self) -> int:
        return sum(
            word.end - word.start
            for word, found in self._found.items()
            if found and not self._is_legible(word)
        )

    def most_telling(self) -> Excerpt | None:
        """Of the line whose open causes account for most of the page's doubt."""
        waiting = {
            line: [word for word in words if self._found[word] is Finding.OPEN]
            for line, words in self._lines.items()
        }
        worth: dict[str, int] = defaultdict(int)
        for words in waiting.values():
            for word in words:
                for glyph in word.causes:
                    worth[glyph] += word.letters

        def gain(line: TextLine) -> float:
            counts = Counter("".join([word.causes for word in waiting[line]]))
            size = min(line.end - line.start, tuning.EXCERPT_MIN_CHARS)  # a longer one is read better
            return size * sum(
                worth[glyph] * min(count, tuning.WRONG_MIN_TIMES) ** 0.5 for glyph, count in counts.items()
            )

        line = max(filter(waiting.__getitem__, waiting), key=gain, default=None)
        if line is None:
            return None
        start, end = (line.start, line.end) if line.whole else _stretch(line, waiting[line], self._page.text)
        return Excerpt(
            line,
            start,
            end,
            [word for word in self._lines[line] if start <= word.start < end and word not in self._seen],
        )

    def note(self, excerpt: Excerpt, comparison: LineComparison | None) -> None:
        self._seen.update(dict.fromkeys(excerpt.words, Finding.UNKNOWN))
        causes = {self._causes[glyph] for word in excerpt.words for glyph in word.causes}
        for cause in causes:
            self._findings.tallies[cause].lines += 1
        if comparison is not None:
            for font in {cause.font for cause in causes} - {None}:
                self._findings.legibility[font] += (
                    1 if comparison.legible and not comparison.mostly_lost else -1
                )
            if comparison.is_disordered:
                self._disordered.add(excerpt.line)
            explained = {
                lost for word in excerpt.words for lost in self._note_word(word, excerpt, comparison)
            }
            if len(comparison.lost) >= tuning.WRONG_MIN_TIMES and not comparison.is_disordered:
                self._lost_beside += sum(
                    len(word.text) for word in comparison.lost if word.text not in explained
                )
        self._update()

    def _note_word(self, word: DoubtfulWord, excerpt: Excerpt, comparison: LineComparison) -> set[str]:
        places = range(word.start - excerpt.start, min(word.end, excerpt.end) - excerpt.start)
        lost = comparison.lost_in(places)
        outcomes = set()
        for glyph in word.causes:
            cause = self._causes[glyph]
            own = [at for at in places if self._page.glyphs[excerpt.start + at] == glyph]
            outcome = (
                comparison.of_fault(places)
                if cause.font is None
                else comparison.of_glyph(places, own)
                if own
                else Outcome.NONE
            )
            outcomes.add(outcome)
            tally = self._findings.tallies[cause]
            tally.agreed += outcome is Outcome.AGREED
            tally.contradicted += outcome is Outcome.CONTRADICTED
            if outcome is Outcome.LOST:
                tally.lost += 1
                tally.lost_words |= lost
            if cause.font is not None:
                for at in own:
                    other = comparison.read_instead(at)
                    if other and self._page.is_on_baseline(excerpt.line, excerpt.start + at):
                        tally.readings[other] += 1
        if (first := self._causes[word.causes[0]]).font is not None:
            words = self._findings.words[first.font, first.is_digit]
            words.agreed += outcomes == {Outcome.AGREED}
            words.contradicted += comparison.is_read_otherwise(places)
        if Outcome.LOST in outcomes:
            self._seen[word] = Finding.WRONG
        elif outcomes == {Outcome.AGREED}:
            self._seen[word] = Finding.SOUND
            if word.causes in FAULTS and len(self._findings.sound_words) < tuning.MAX_KNOWN_WORDS:
                self._findings.sound_words.add(self._spelling(word))
        return lost if Outcome.LOST in outcomes else set()


def _is_foreign(word: str) -> bool:
    return not word.isascii() and "\ufffd" not in word


def _is_maths(text: str) -> bool:
    """Signs that only a sound map gives, with short names between them."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    stats = char_stats(text)
    return signs * tuning.MATHS_SIGN_ONE_IN >= stats.chars > 0 and stats.pairs * 2 < stats.letters


def _stretch(line: TextLine, words: Sequence[DoubtfulWord], text: str) -> tuple[int, int]:
    """The part of the line that holds most of the words, with enough around them to be read well."""
    starts = [word.start for word in words]

    def last_with(first: int) -> int:
        return bisect_right(starts, starts[first] + tuning.EXCERPT_CHARS) - 1

    first = max(range(len(words)), key=lambda first: last_with(first) - first)
    start, end = starts[first], min(words[last_with(first)].end, starts[first] + 2 * tuning.EXCERPT_CHARS)
    margin = max(tuning.EXCERPT_MIN_CHARS - (end - start), 2) // 2
    start, end = max(start - margin, line.start), min(end + margin, line.end)
    while start > max(line.start, starts[first] - tuning.EXCERPT_CHARS) and kind_of(text[start - 1]) not in (
        Kind.BLANK,
        Kind.UNSPACED,
    ):
        start -= 1
    while end < min(line.end, start + 3 * tuning.EXCERPT_CHARS) and kind_of(text[end]) not in (
        Kind.BLANK,
        Kind.UNSPACED,
    ):
        end += 1
    return start, end
