"""L3 for native text: read a page's doubtful words until it is known to be sound or garbled.

It is garbled if a line's worth is wrong, and `uncertain` if as much stays unknown. Text in a script with no
installed data passes only if it looks like language. Once a few pages of mostly lost characters have all
proved garbled, the file's other such pages are flagged unread.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.excerpts import ExcerptReader
from ocrtriage.detect.pixels.line_reader import LineVerifier
from ocrtriage.detect.pixels.page_text import PlacedText, page_text
from ocrtriage.detect.pixels.raster import PageRaster
from ocrtriage.detect.pixels.unsettled import weigh_unsettled
from ocrtriage.detect.words.doubts import PARTED, is_glyph
from ocrtriage.detect.words.sampling import WordSample
from ocrtriage.detect.words.word_test import PageWords, Weight, WordTest
from ocrtriage.model.evidence import FontCheck
from ocrtriage.verification.results import TextStatus, Verification


class FontChecker:
    """Checks the native text of one file's pages by OCR, and remembers how each font fared."""

    def __init__(self, word_test: WordTest, lines: LineVerifier) -> None:
        self._word_test, self._lines = word_test, lines
        self._legibility: Counter[Hashable] = Counter()
        """For each font, its excerpts that agreed on the whole, less those that did not."""
        self._in_place: dict[Hashable, set[str]] = defaultdict(set)
        """For each font, glyphs at their usual codes that were read rightly."""
        self._lost_pages: Counter[bool] = Counter()
        """Those that were read, by whether they proved garbled."""

    def check(
        self, raster: PageRaster, words: PageWords | None, is_flagged: Callable[[FontCheck], bool]
    ) -> FontCheck:
        """Count the page's wrong and unconfirmed characters. `is_flagged` says if a count needs OCR.

        Other pages can condemn this one. They clear only the glyphs and names that they share with it.
        """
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
        """OCR doubtful words until the page is flagged, or would not be even if all the rest were wrong.

        Also sets `evidence.wrong_words`, and records confirmed glyphs and words for the file's other pages.
        """
        test, page = self._word_test, page_text(raster)
        if words is None:
            lexicon = test.vote(page.text, page.glyphs, page.table)
            # PDFium does not say which glyph it lost, so one reading cannot clear them all.
            doubts = [
                word._replace(causes=PARTED) if _has_lost_letter(page.text[word.start : word.end]) else word
                for word in test.doubts(page.text, page.glyphs, page.places, lexicon)
            ]
            words = PageWords(lexicon, [*doubts, *page.replaced])
        sample = WordSample(
            page.text, page.glyphs, page.ranges, words.doubts, test.glyphs, whole_lines=not page.places
        )
        reader = ExcerptReader(raster, page, words.lexicon, self._lines)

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
        least = sample.least()
        wrong = sample.likely() if flags(least) else least
        check = FontCheck(garbled_chars=wrong.in_lines, misspelt_chars=wrong.scattered, unread=not count)
        if not flags(wrong):
            self._add_unsettled(check, page, sample, flags)
        raster.analysis.evidence.wrong_words = reader.wrong_boxes(sample) if is_flagged(check) else ()
        return check

    def _accept_places(self, page: PlacedText, glyphs: str, verification: Verification) -> None:
        """Once OCR confirms several of a font's glyphs at their usual codes, accept the others that are."""
        table = page.table
        for glyph, status in zip(glyphs, verification.characters, strict=True):
            if status is TextStatus.RIGHT and is_glyph(glyph) and table.is_in_place(glyph):
                seen = self._in_place[table.font(glyph).key]
                if len(seen) < tuning.ALPHABET_MIN_CODES and glyph not in seen:
                    seen.add(glyph)
                    if len(seen) == tuning.ALPHABET_MIN_CODES:
                        self._word_test.glyphs.accept(filter(table.is_in_place, table.block_of(glyph)))

    def _add_unsettled(
        self,
        check: FontCheck,
        page: PlacedText,
        sample: WordSample,
        flags: Callable[[Weight], bool],
    ) -> None:
        """Add the characters of words that OCR did not confirm to `check`, if they would flag the page."""
        words = list(sample.settled[TextStatus.UNKNOWN])
        if not check.garbled_chars + check.misspelt_chars:  # too few were wrong to tell them from slips
            words += sample.settled[TextStatus.WRONG]
        glyphs = (word for word in sample.unread if is_glyph(word.causes[0]))
        words += [word for word in glyphs if self._legibility[page.table.font(word.causes[0]).key] < 0]
        statuses = self._word_test.glyphs.statuses
        words = [
            word._replace(
                causes="".join(c for c in word.causes if statuses.get(c) is not TextStatus.RIGHT) or PARTED
            )
            for word in words
        ]
        found = weigh_unsettled(
            page, sorted(words), lambda font: self._legibility[font] > 0, self._lines.reads_script
        )
        in_lines = found.garbled + found.in_lines
        in_lines *= in_lines >= tuning.RUNNING_CHARS
        if flags(Weight(check.garbled_chars + in_lines, check.misspelt_chars + found.scattered)):
            check.garbled_chars += found.garbled
            check.unsettled_chars = found.in_lines + found.scattered


def _has_lost_letter(word: str) -> bool:
    return "\ufffd" in word and sum(map(str.isalpha, word)) > 1
