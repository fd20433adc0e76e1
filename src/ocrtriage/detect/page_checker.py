"""Put a batch of a file's pages to the word test, and hand those that stay in doubt to the pixel stage."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from ocrtriage.detect.analysis import PageAnalysis
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.rules import decide
from ocrtriage.detect.words.word_test import PageWords, WordTest, weigh
from ocrtriage.language.lexicon import Lexicon
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import DetectionSettings

if TYPE_CHECKING:
    from ocrtriage.detect.pixel_stage import PixelStage


class PageChecker:
    def __init__(
        self,
        file: BinaryIO,
        password: str,
        resource_cache: ResourceCache,
        settings: DetectionSettings,
        stack: ExitStack,
        heartbeat: Callable[[], None],
    ) -> None:
        self._file, self._password, self._resource_cache = file, password, resource_cache
        self._settings, self._stack, self._heartbeat = settings, stack, heartbeat
        self._word_test = WordTest(settings.language)

    @cached_property
    def _pixel_stage(self) -> "PixelStage":
        from ocrtriage.detect.pixel_stage import PixelStage  # most files need none of its libraries

        return PixelStage(
            self._file, self._password, self._resource_cache, self._word_test, self._settings, self._stack
        )

    def check(self, batch: Sequence[PageAnalysis]) -> None:
        """Run the word test and the pixel stage on the pages, and add the findings to their evidence.

        The first, middle and last page go first, as samples.
        """
        lexicons = {analysis.number: self._vote(analysis) for analysis in batch}
        if any(analysis.regions for analysis in batch):
            self._pixel_stage.pictures.count_repeats(batch)
        scans, wrong_before = [], {}
        for analysis in _samples_first(batch):
            wrong_before[analysis.number] = self._word_test.glyphs.wrong
            words = self._test(analysis, lexicons[analysis.number])
            decision = decide(analysis.evidence, self._settings)
            if decision.reason is Reason.SCANNED:
                scans.append(analysis)
            elif decision.wants_fonts or decision.wants_pixels:
                self._pixel_stage.examine(analysis, words)
                self._heartbeat()
        for analysis in _samples_first(sorted(scans, key=lambda analysis: analysis.number)):
            self._pixel_stage.examine_scan(analysis)
            self._heartbeat()
        # A glyph that proved wrong on one page is wrong on those that passed before it.
        wrong = self._word_test.glyphs.wrong
        for analysis in batch if wrong else ():
            glyphs = analysis.located.glyphs if analysis.located else ""
            is_touched = any(glyph in glyphs for glyph in wrong - wrong_before[analysis.number])
            if is_touched and not decide(analysis.evidence, self._settings).reason.needs_ocr:
                analysis.evidence.fonts = None
                words = self._test(analysis, lexicons[analysis.number])
                if decide(analysis.evidence, self._settings).wants_fonts:
                    self._pixel_stage.examine(analysis, words)
                    self._heartbeat()

    def _vote(self, analysis: PageAnalysis) -> Lexicon | None:
        """Let the page's words vouch for their glyphs, and return the word lists of its languages.

        None for a page with no visible text. Also for text that only PDFium can give, which is all unproven.
        """
        located, evidence = analysis.located, analysis.evidence
        if not located or not self._word_test.installed or evidence.chars == evidence.hidden_chars:
            return None
        if analysis.unforeseen:
            evidence.unproven_chars = evidence.chars - evidence.hidden_chars
            return None
        self._heartbeat()
        return self._word_test.vote(located.text, located.glyphs, located.table)

    def _test(self, analysis: PageAnalysis, lexicon: Lexicon | None) -> PageWords | None:
        """Find the page's doubtful words, and count them in its evidence. None if it cannot be tested."""
        located, evidence = analysis.located, analysis.evidence
        if not located or not lexicon:
            return None
        doubts = self._word_test.doubts(located.text, located.glyphs, located.places, lexicon)
        evidence.unproven_chars, evidence.unproven_word_chars = weigh(doubts, located.text)
        return PageWords(lexicon, doubts)


def _samples_first(analyses: Sequence[PageAnalysis]) -> list[PageAnalysis]:
    places = (
        dict.fromkeys([0, len(analyses) // 2, len(analyses) - 1, *range(len(analyses))]) if analyses else {}
    )
    return [analyses[place] for place in places]
