"""Give pages their fonts' new maps, and check that this is all they needed."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace
from pikepdf import Page, Pdf

from ocrtriage.detect.classify import classify
from ocrtriage.language.identify import LOOSE_ACCENTS, language_of, misread_language, word_share
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.ocr import Doubt, MapSource, OcrResult, OcrStatus, RepairPlan, WrongRun
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.ocr.font_repair.accents import has_loose_accents, joined_accents
from ocrtriage.ocr.font_repair.font_objects import apply_maps
from ocrtriage.ocr.font_repair.gaps import parted_words
from ocrtriage.ocr.native import NativeWord, native_words
from ocrtriage.ocr.visibility import visibility
from ocrtriage.ocr.weaving import lines_of
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.excerpt import as_file, excerpt
from ocrtriage.pdf.text_flow import has_false_breaks, set_across

_DOUBTFUL_GLYPHS_A_WORD = 0.02
_MOSTLY_WORDS, _ACCOUNTED = 0.7, 0.8
_PARTING_ACCENT = re.compile(f"[^\\W\\d_]{{2}}( [{LOOSE_ACCENTS}] ?|[{LOOSE_ACCENTS}] )[^\\W\\d_]")
_NO_MORE_TO_READ = (Reason.TEXT, Reason.GOOD_OCR_LAYER)
_PICTURES_TO_READ = (Reason.SCANNED, Reason.IMAGE_TEXT, Reason.VECTOR_TEXT)

ReadPixels = Callable[[PdfiumDocument, int, Reason, Sequence[NativeWord] | None], OcrResult]


class _Mapped(NamedTuple):
    plan: RepairPlan
    classified: PageResult
    """The detector's result with the new maps. Its number is the page's in the repaired excerpt."""


class _Repaired(NamedTuple):
    result: OcrResult
    is_sound: bool
    is_whole: bool
    """Sound, and the page shows nothing else to read."""
    seen: Sequence[NativeWord]
    """The words that the maps spell, less those that the page conceals."""


class RepairedPages:
    """Some pages of a file with their plans applied, in memory."""

    def __init__(
        self,
        pdf: Pdf,
        original: PdfiumDocument,
        pages: Mapping[int, Page],
        plans: Mapping[int, RepairPlan],
        detection: DetectionSettings,
        stack: ExitStack,
        heartbeat: Callable[[], None],
    ) -> None:
        with excerpt(pdf, (pages[number] for number in plans)) as part:
            apply_maps(part, part.pages, (font_map for plan in plans.values() for font_map in plan.maps))
            file = as_file(part)
            with PdfiumDocument(file) as mapped:
                broken = [page for at, page in enumerate(part.pages, 1) if has_false_breaks(mapped, at)]
            if broken:
                set_across(part, broken)
                file = as_file(part)
        classified = classify(file, detection, heartbeat=heartbeat).pages
        self._original, self._document = original, stack.enter_context(PdfiumDocument(file))
        self._pages = {n: _Mapped(plans[n], page) for n, page in zip(plans, classified, strict=False)}

    def whole(self, number: int, engine: str) -> OcrResult | None:
        """The page's repaired text, or None if it has no repair or still needs OCR."""
        found = self._repaired(number, engine)
        return found.result if found and found.is_whole else None

    def recover(self, number: int, engine: str, read_pixels: ReadPixels) -> OcrResult:
        """OCR the repaired page with `read_pixels`, for what its maps leave wrong or missing."""
        (plan, classified), found = self._pages[number], self._repaired(number, engine)
        assert found
        runs = found.result.wrong_runs
        only_pictures = found.is_sound and not runs and classified.reason in _PICTURES_TO_READ
        reason = classified.reason if only_pictures else Reason.GARBLED_TEXT
        read = read_pixels(self._document, classified.number, reason, found.seen)
        if read.outcome is OcrStatus.EMPTY and read.lines and not (read.doubt or read.wrong_runs or runs):
            return found.result  # OCR found every word as the maps spell it, and no other
        return _doubted_for_accents(replace(read, page=number, font_maps=plan.maps if read.lines else ()))

    def _repaired(self, number: int, engine: str) -> _Repaired | None:
        """Extract a page with its new maps, fix accents and spaces, and rate it. None if nothing changes."""
        if number not in self._pages:
            return None
        plan, classified = self._pages[number]
        mapped, given = native_words(self._document, classified.number), native_words(self._original, number)
        seen = visibility(self._document, classified.number, mapped, given).seen
        words, runs = seen, list[WrongRun]()
        if has_loose_accents(words):
            with self._document.page(classified.number) as page:
                words, runs = joined_accents(page, words)
        if classified.reason is Reason.GARBLED_TEXT and not runs:
            with self._document.page(classified.number) as page:
                parted, glued = parted_words(page, words, plan.languages)
            if _account_for(glued, classified.evidence):
                words, runs = parted, glued
        if not plan.maps and not runs:
            return None
        lines = lines_of(words)
        text = "\n".join(line.text for line in lines)
        repaired = OcrResult(
            page=number,
            engine=engine,
            outcome=OcrStatus.VERIFIED,
            confidence=round(1 - plan.doubtful_glyphs / max(len(words), plan.doubtful_glyphs, 1), 3),
            lines=tuple(lines),
            language=language_of(text) or next(iter(plan.languages), None),
            wrong_runs=tuple(runs),
            font_maps=plan.maps,
            repaired=True,
        )
        repaired = _doubted_for_accents(repaired)
        sound = bool(words) and not repaired.doubt and _is_sound(plan, text, len(words))
        # The detector sees the accents apart and the words joined, as they stay until a copy is made.
        joined = runs and not classified.evidence.pictures and _is_mostly_words(text, plan)
        clear = classified.reason in _NO_MORE_TO_READ or bool(joined and not classified.evidence.damaged)
        return _Repaired(repaired, sound, sound and clear, seen)


def _doubted_for_accents(result: OcrResult) -> OcrResult:
    """Downgrade a verified result if an accent still splits a word, as in `Plze ´ ň`: no search finds it."""
    if result.outcome is OcrStatus.VERIFIED and _PARTING_ACCENT.search(result.text):
        return replace(result, outcome=OcrStatus.LOW_CONFIDENCE, doubt=Doubt.UNSURE_WORDS)
    return result


def _account_for(runs: Sequence[WrongRun], evidence: Evidence) -> bool:
    """Whether the runs cover most of what the detector found wrong. If not, the page has other faults."""
    found = evidence.fonts.garbled_chars + evidence.fonts.misspelt_chars if evidence.fonts else 0
    return 0 < _ACCOUNTED * min(found, evidence.chars) <= sum(run.stop - run.start for run in runs)


def _is_sound(plan: RepairPlan, text: str, words: int) -> bool:
    """Whether repaired text can be trusted: few doubtful glyphs, and none learned in the wrong language."""
    # Shapes that were read with the data for another language may have lost their accents.
    by_shape = any(font_map.source is MapSource.SHAPES for font_map in plan.maps)
    misread = by_shape and plan.languages and misread_language(text, plan.languages)
    return plan.doubtful_glyphs <= _DOUBTFUL_GLYPHS_A_WORD * words and not misread


def _is_mostly_words(text: str, plan: RepairPlan) -> bool:
    language = language_of(text)
    share = word_share(text, [language] if language else plan.languages)
    return share is None or share >= _MOSTLY_WORDS
