"""L3 for native text: read a page's doubtful words until it is known to be sound or garbled."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import char_stats
from ocrtriage.detect.fonts.doubts import is_lost, is_unlike_language
from ocrtriage.detect.pixels.excerpts import ExcerptReader
from ocrtriage.detect.pixels.page_text import PageText, page_text
from ocrtriage.detect.pixels.raster import PageRaster
from ocrtriage.detect.words.doubts import DoubtfulWord, is_glyph
from ocrtriage.detect.words.sampling import WordSample
from ocrtriage.detect.words.word_test import PageWords, Weight, WordTest, fills, weigh
from ocrtriage.language.identify import languages_of, script_of
from ocrtriage.language.names import SCRIPTS
from ocrtriage.model.evidence import FontCheck
from ocrtriage.verification.results import TextStatus, Verification

_LOST_LETTER = re.compile(r"[^\W\d]{2}\ufffd[^\W\d]{2}|\ufffd[^\W\d]{3}")


class FontChecker:
    """For one file."""

    def __init__(self, word_test: WordTest, language: str) -> None:
        self._word_test, self._language = word_test, language
        self._legibility: Counter[Hashable] = Counter()
        """For each font, its excerpts that agreed on the whole, less those that did not."""
        self._in_place: dict[Hashable, set[str]] = defaultdict(set)
        """For each font, glyphs at their usual codes that were read rightly."""
        self._lost_pages: Counter[bool] = Counter()
        """Those that were read, by whether they proved garbled."""

    def check(
        self, raster: PageRaster, words: PageWords | None, is_flagged: Callable[[FontCheck], bool]
    ) -> FontCheck:
        """Other pages can condemn this one. They clear only the glyphs and names that they share with it."""
        evidence = raster.analysis.evidence
        if not self._word_test.installed:
            return FontCheck(garbled_chars=evidence.lost_chars, unsettled_chars=evidence.doubtful_chars)
        if evidence.lost_chars < max(tuning.LOST_PAGE_MIN_CHARS, evidence.chars / 2):
            return self._read(raster, words, is_flagged)
        unread = FontCheck(garbled_chars=evidence.lost_chars, like_neighbours=True)
        if (
            self._lost_pages[True] >= tuning.SAMPLE_LOST_PAGES
            and not self._lost_pages[False]
            and is_flagged(unread)
        ):
            return unread
        check = self._read(raster, words, is_flagged)
        self._lost_pages[is_flagged(check)] += 1
        return check

    def _read(
        self, raster: PageRaster, words: PageWords | None, is_flagged: Callable[[FontCheck], bool]
    ) -> FontCheck:
        """Until the page is flagged, or would not be even if all that is unread were wrong."""
        test, page = self._word_test, page_text(raster)
        if words is None:
            lexicon = test.vote(page.text, page.glyphs, page.table)
            words = PageWords(
                lexicon, [*test.doubts(page.text, page.glyphs, page.places, lexicon), *page.replaced]
            )
        sample = WordSample(
            page.text, page.glyphs, page.ranges, words.doubts, test.glyphs, whole_lines=not page.places
        )
        reader = ExcerptReader(raster, page, words.lexicon, self._language, test.installed)

        def flags(weight: Weight) -> bool:
            return is_flagged(FontCheck(garbled_chars=weight.in_lines, misspelt_chars=weight.scattered))

        count = 0
        while count < tuning.EXCERPTS_A_PAGE and not flags(sample.least()) and sample.may_reach(flags):
            if not (excerpt := sample.next_excerpt()):
                break
            verification, count = reader.read(excerpt, raster.draw_line), count + 1
            if verification and verification.legible and not verification.words_that_are(TextStatus.WRONG):
                self._accept_places(page, page.glyphs[excerpt.start : excerpt.end], verification)
            sample.note(excerpt, verification)
            if is_glyph(glyph := excerpt.word.causes[0]):
                is_sound = verification and verification.legible and not verification.is_mostly_wrong
                self._legibility[page.table.font(glyph).key] += 1 if is_sound else -1
        right = (word for word in sample.settled[TextStatus.RIGHT] if not is_glyph(word.causes[0]))
        if len(test.sound_words) < tuning.MAX_KNOWN_WORDS:
            test.sound_words.update((page.text[word.start : word.end], word.causes) for word in right)
        wrong = sample.likely() if flags(sample.least()) else sample.least()
        check = FontCheck(garbled_chars=wrong.in_lines, misspelt_chars=wrong.scattered, unread=not count)
        if not flags(wrong):
            unknown = [
                word for word in sample.settled[TextStatus.UNKNOWN] if self._legibility_of(word, page) <= 0
            ]
            if not any(wrong):  # too few to tell from slips, but nothing bore them out
                unknown += [
                    word for word in sample.settled[TextStatus.WRONG] if self._legibility_of(word, page) <= 0
                ]
            broken = sum(
                word.letters
                for word in sample.settled[TextStatus.UNKNOWN]
                if _LOST_LETTER.search(page.text, word.start, word.end)
            )
            if flags(wrong._replace(scattered=wrong.scattered + broken)):
                check.unsettled_chars += broken
            unread = [word for word in sample.unread if self._legibility_of(word, page) < 0]
            _add_unsettled(check, page, sorted([*unknown, *unread]), reader)
        raster.analysis.evidence.wrong_words = reader.wrong_boxes(sample) if is_flagged(check) else ()
        return check

    def _accept_places(self, page: PageText, glyphs: str, verification: Verification) -> None:
        """A font that shows several letters at their usual codes keeps to those codes."""
        table = page.table
        for glyph, status in zip(glyphs, verification.characters, strict=True):
            if status is TextStatus.RIGHT and is_glyph(glyph) and table.is_in_place(glyph):
                seen = self._in_place[table.font(glyph).key]
                if len(seen) < tuning.ALPHABET_MIN_CODES and glyph not in seen:
                    seen.add(glyph)
                    if len(seen) == tuning.ALPHABET_MIN_CODES:
                        self._word_test.glyphs.accept(filter(table.is_in_place, table.block_of(glyph)))

    def _legibility_of(self, word: DoubtfulWord, page: PageText) -> int:
        return self._legibility[page.table.font(word.causes[0]).key] if is_glyph(word.causes[0]) else 1


def _add_unsettled(
    check: FontCheck, page: PageText, words: list[DoubtfulWord], reader: ExcerptReader
) -> None:
    """Running text that no reading bore out is not sound, unless it is a language that nothing reads."""
    if weigh(words, page.text).in_lines < tuning.RUNNING_CHARS:
        return
    is_main = 2 * sum(word.end - word.start for word in words) > len(page.text) - page.text.count(" ")
    foreign: dict[str, bool] = {}
    for line, on_line in page.by_line(words):
        text = page.text[line.start : line.end]
        if chars := _running_chars(page, text, on_line, is_main=is_main):
            script = script_of(text)
            if script not in foreign:
                foreign[script] = not reader.reads(text) and _is_some_language(page, script)
            stats = char_stats(text)
            if stats.lost * 2 > stats.chars or (not foreign[script] and is_unlike_language(stats)):
                check.garbled_chars += chars
            elif not foreign[script]:
                check.unsettled_chars += chars


def _running_chars(page: PageText, line: str, words: Sequence[DoubtfulWord], *, is_main: bool) -> int:
    """A formula changes fonts too often to be running text, unless it is most of the page."""
    if not fills(words, page.text, line) or _is_maths(line):
        return 0
    by_font: Counter[Hashable] = Counter()
    for word in words:
        by_font[page.table.font(word.causes[0]).key] += word.end - word.start
    is_varied = len(set(page.glyphs[words[0].start : words[-1].end])) >= tuning.ALPHABET_MIN_CODES
    return (
        by_font.total()
        if is_varied and (is_main or max(by_font.values()) >= tuning.RUNNING_LINE_MIN_CHARS)
        else 0
    )


def _is_maths(text: str) -> bool:
    """Signs that only a sound map gives, with short names between them."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    stats = char_stats(text)
    return signs * tuning.MATHS_SIGN_ONE_IN >= stats.chars > 0 and stats.pairs * 2 < stats.letters


def _is_some_language(page: PageText, script: str) -> bool:
    lines = (page.text[line.start : line.end] for line in page.lines)
    text = " ".join(line for line in lines if script_of(line) == script)
    stats = char_stats("".join(char for char in text if not "!" <= char <= "~"))
    scripts = {SCRIPTS[language] for language in languages_of(text)}
    return (script in scripts or script not in SCRIPTS.values()) and not (
        is_lost(stats) or is_unlike_language(stats)
    )
