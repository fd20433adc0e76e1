"""L3 for doubtful words: read the lines that tell most, until the page is known to be sound or wrong."""

from collections import Counter
from collections.abc import Callable

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import char_stats
from ocrtriage.detect.fonts.doubts import is_lost, is_unlike_language
from ocrtriage.detect.pixels.line_comparison import LineComparison
from ocrtriage.detect.pixels.line_ocr import LineOcrChooser
from ocrtriage.detect.pixels.page_doubts import Excerpt, PageDoubts
from ocrtriage.detect.pixels.page_text import PageText, page_text
from ocrtriage.detect.pixels.raster import PageRaster
from ocrtriage.detect.pixels.word_findings import Finding, Findings
from ocrtriage.detect.words.lexicon import Lexicon
from ocrtriage.detect.words.word_test import WordTest
from ocrtriage.language.identify import languages_of, script_of
from ocrtriage.language.names import SCRIPTS
from ocrtriage.model.evidence import FontCheck


class WordChecker:
    def __init__(self, word_test: WordTest, line_ocr: LineOcrChooser) -> None:
        self._word_test, self._line_ocr = word_test, line_ocr
        self._findings = Findings()
        self._lost_pages: Counter[bool] = Counter()
        """Those that were read, by whether they proved garbled."""

    def check(self, raster: PageRaster, is_flagged: Callable[[FontCheck], bool]) -> FontCheck:
        """Other pages can condemn this one. They clear only the glyphs and names that they share with it."""
        evidence = raster.analysis.evidence
        if not self._word_test.installed:
            return FontCheck(garbled_chars=evidence.lost_chars, unsettled_chars=evidence.doubtful_chars)
        if evidence.lost_chars < max(tuning.LOST_PAGE_MIN_CHARS, evidence.chars / 2):
            return self._read(raster, is_flagged)
        unread = FontCheck(garbled_chars=evidence.lost_chars, like_neighbours=True)
        if (
            self._lost_pages[True] >= tuning.SAMPLE_LOST_PAGES
            and not self._lost_pages[False]
            and is_flagged(unread)
        ):
            return unread
        check = self._read(raster, is_flagged)
        self._lost_pages[is_flagged(check)] += 1
        return check

    def _read(self, raster: PageRaster, is_flagged: Callable[[FontCheck], bool]) -> FontCheck:
        """Until the page is flagged, or would not be even if all that is still open were wrong."""
        page, number = page_text(raster), raster.analysis.number
        lexicon = self._word_test.lexicon_for(page.text)
        words = self._word_test.doubts(number, page.text, page.glyphs, page.table, lexicon)
        doubts = PageDoubts(number, page, words, self._findings)
        for count in range(tuning.LINES_A_PAGE):
            illegible = count >= tuning.WRONG_MIN_TIMES and is_flagged(doubts.conclusion(out_of_lines=False))
            if illegible or is_flagged(doubts.weigh(Finding.WRONG)):
                break
            if not is_flagged(doubts.weigh(Finding.UNKNOWN if doubts.has_lead else Finding.OPEN)):
                break
            excerpt = doubts.most_telling()
            if excerpt is None:
                break
            doubts.note(excerpt, self._compare(raster, page, excerpt, lexicon))
        if is_flagged(doubts.weigh(Finding.WRONG)):  # the rest is then most likely wrong too
            return doubts.weigh(Finding.UNKNOWN)
        return doubts.conclusion(out_of_lines=is_flagged(doubts.weigh(Finding.OPEN)))

    def _compare(
        self, raster: PageRaster, page: PageText, excerpt: Excerpt, lexicon: Lexicon
    ) -> LineComparison | None:
        """None where there is no data to read it with."""
        extracted = page.text[excerpt.start : excerpt.end]
        line_ocr = self._line_ocr.choose(extracted, lexicon)
        if line_ocr is None:
            return None
        box = page.box_of(excerpt.line, excerpt.start, excerpt.end).shortened(tuning.LINE_LONGEST)
        read = line_ocr.read(raster.draw_line(box))
        comparison = LineComparison(read, extracted, line_ocr, lambda: raster.canvas.text(box.band))
        if line_ocr.reads(extracted) or (
            line_ocr.reads_script(extracted) and comparison.mostly_lost and not comparison.legible
        ):
            return comparison
        # Line OCR makes nonsense of a script that it lacks, but not whole words of another with confidence.
        plain_words = [word for word in comparison.lost if word.text.isascii() and word.text.isalpha()]
        if len(plain_words) >= tuning.WRONG_MIN_WORDS:
            return comparison
        if _is_some_language(page, script_of(extracted)):
            glyphs = set(page.glyphs[excerpt.start : excerpt.end])
            self._findings.foreign_fonts.update(
                page.table.font(glyph).key for glyph in glyphs if glyph > "\uffff"
            )
        return None


def _is_some_language(page: PageText, script: str) -> bool:
    lines = (page.text[line.start : line.end] for line in page.lines)
    text = " ".join(line for line in lines if script_of(line) == script)
    stats = char_stats("".join(char for char in text if not "!" <= char <= "~"))
    scripts = {SCRIPTS[language] for language in languages_of(text)}
    return (
        (script in scripts or script not in SCRIPTS.values())
        and not is_lost(stats)
        and not is_unlike_language(stats)
    )
