"""Make a page's wrong or concealed text unextractable, and say what its layer must then have."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from msgspec.structs import replace
from pikepdf import Dictionary, Object, Page, Pdf

from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord, WrongRun
from ocrtriage.model.results import Reason
from ocrtriage.ocr.font_repair.font_objects import FontObjects, set_map
from ocrtriage.ocr.native import NativeWord, native_words
from ocrtriage.ocr.searchable_pdf.old_layer import surviving_lines
from ocrtriage.ocr.visibility import Visibility
from ocrtriage.ocr.weaving import merge_corrections, wrong_runs
from ocrtriage.ocr.wrong_text import compare
from ocrtriage.pdf.copy_marks import BLANKED_FONT
from ocrtriage.pdf.document import PagePart, PdfiumDocument
from ocrtriage.pdf.excerpt import as_file, excerpt
from ocrtriage.pdf.shown_text import Edit, Show, edit_text

_WRONG_NATIVE_TEXT = (Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER)
_SIDE = 1200  # pixels, of the pictures that tell which words can be seen
_SLACK = 0.3  # points

Box = tuple[float, float, float, float]


class _Native(NamedTuple):
    item: NativeWord
    operators: frozenset[int]


class LayerLines(NamedTuple):
    lines: Sequence[OcrLine]
    old_lines: Sequence[OcrLine] = ()
    """What stays of an earlier layer."""


class BlankedFonts:
    """Makes twins of a file's fonts that draw the same glyphs and extract as spaces. Call `finish` last."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf, self._objects = pdf, FontObjects()
        self._twins: dict[str, tuple[Object, set[bytes]]] = {}

    def twin(self, font: Object, shown: bytes) -> Object:
        """The twin of `font`, which will map the codes in `shown` to spaces."""
        if (key := self._objects.key(font)) not in self._twins:
            self._twins[key] = self._pdf.make_indirect(Dictionary({**font, BLANKED_FONT: True})), set()
        twin, codes = self._twins[key]
        codes.update(self._objects.codes(font, shown))
        return twin

    def finish(self) -> None:
        """Write each twin's /ToUnicode, once all its codes are known."""
        for twin, codes in self._twins.values():
            set_map(self._pdf, twin, dict.fromkeys(sorted(codes), " "))


def remove_wrong_text(
    pdf: Pdf,
    page: Page,
    original: PdfiumDocument,
    reason: Reason,
    read: OcrResult,
    words: Visibility,
    fonts: BlankedFonts,
) -> LayerLines:
    """Make a page's wrong or concealed text unextractable, and return the words that its new layer needs.

    The fonts have the reading's maps, and `words` says what those would wrongly bring to light.

    Only a verified reading replaces an old layer. To split an operator could move its glyphs by a rounding
    error. So it goes whole, and the new layer gets the sound words that it had.
    """
    replaces_layer = reason in _WRONG_NATIVE_TEXT and read.outcome is OcrStatus.VERIFIED and not read.repaired
    if not (replaces_layer or read.wrong_runs or words.concealed):
        return LayerLines(new_words(read.lines))
    native, secrets = _native_words(pdf, page), _holding(words.concealed)
    unseen = _unseen(original, read.page, native)
    old_layer = [each for each in native if each.item.run in unseen] if replaces_layer else []
    under_picture = [each.item.run.box for each in old_layer if each.item.word.is_native]
    lines: Sequence[OcrLine] = _without_matches(_without_concealed(read.lines, words), under_picture)
    runs = read.wrong_runs
    if not runs and not any(word.is_native for word in read.words):  # the reading has not met them yet
        seen = [each.item for each in native if each.item.run not in unseen and not secrets(each.item)]
        spots = compare(seen, lines) if seen else []
        runs, lines = wrong_runs(spots), merge_corrections(seen, lines, spots) if seen else lines
    is_wrong = _within([run.box for run in runs])
    wrong = [each for each in native if each.item.word.is_native and is_wrong(each.item.word)]
    concealed = [each for each in native if secrets(each.item)]
    operators, removed = _closure([*wrong, *old_layer, *concealed], native)

    def edit(show: Show) -> Edit | None:
        if show.number not in operators and not (show.hidden and replaces_layer):
            return None
        if show.hidden and show.can_go:
            return Edit(drop=True)
        return Edit(font=fonts.twin(show.font, show.codes)) if show.font is not None else None

    edit_text(pdf, page, edit)
    is_removed = _within([each.item.run.box for each in removed])
    gone = NativeMatch.HIDDEN if replaces_layer else None
    added = _only(
        lines,
        lambda w: w.native_match in (None, gone) or (w.native_match is NativeMatch.VISIBLE and is_removed(w)),
    )
    old = dict.fromkeys(each.item for each in (*old_layer, *removed) if each.item.run in unseen)
    return LayerLines(added, surviving_lines([item for item in old if not secrets(item)], lines))


def _holding(parts: Sequence[NativeWord]) -> Callable[[NativeWord], bool]:
    """Make a test for whether a word has a character of one of these."""
    places = {place for part in parts for place in range(part.run.start, part.run.stop)}
    return lambda item: not places.isdisjoint(range(item.run.start, item.run.stop))


def _without_concealed(lines: Sequence[OcrLine], words: Visibility) -> Sequence[OcrLine]:
    """Drop the concealed words that a stored font repair may hold.

    A repair's words have a confidence of 1.
    """
    if not words.concealed:
        return lines
    seen = {item.word for item in words.seen}
    is_concealed = _within([item.run.box for item in words.concealed])
    x, y = np.array([(item.word.x, item.word.y) for item in words.concealed]).T

    def holds_a_concealed_part(word: OcrWord, line: OcrLine) -> bool:
        dx, dy = line.direction
        along, across = (x - word.x) * dx + (y - word.y) * dy, (y - word.y) * dx - (x - word.x) * dy
        return bool(((2 * abs(along) <= word.width) & (2 * abs(across) <= word.height)).any())

    secret = {
        word
        for line in lines
        for word in line.words
        if word.confidence == 1
        and word not in seen
        and (is_concealed(word) or holds_a_concealed_part(word, line))
    }
    return _only(lines, lambda word: word not in secret)


def new_words(lines: Iterable[OcrLine]) -> list[OcrLine]:
    """The lines with only the words that the page's native text lacks."""
    return _only(lines, lambda word: word.native_match is None)


def _only(lines: Iterable[OcrLine], wanted: Callable[[OcrWord], bool]) -> list[OcrLine]:
    parts = (replace(line, words=tuple(filter(wanted, line.words))) for line in lines)
    return [line for line in parts if line.words]


def _without_matches(lines: Sequence[OcrLine], covered: Sequence[Box]) -> list[OcrLine]:
    """Unmatch the words over text that a picture covers. That is an old layer, which is about to go."""
    on_covered = _within(covered)
    return [
        replace(line, words=tuple(replace(w, native_match=None) if on_covered(w) else w for w in line.words))
        for line in lines
    ]


def _within(boxes: Sequence[Box]) -> Callable[[OcrWord], bool]:
    """Make a test for whether a word's centre lies in any of these boxes."""
    left, top, right, bottom = (np.array(boxes).reshape(-1, 4) + _SLACK * np.array([-1, -1, 1, 1])).T
    return lambda word: bool(
        ((left <= word.x) & (word.x <= right) & (top <= word.y) & (word.y <= bottom)).any()
    )


def _native_words(pdf: Pdf, page: Page) -> list[_Native]:
    """The page's words, each with the operators that show it.

    PDFium tells only a character's colour, so each operator gets a colour of its own in a scratch page.
    """
    with excerpt(pdf, [page]) as probe:
        edit_text(probe, probe.pages[0], lambda show: Edit(colour=show.number & 0xFFFFFF))
        file = as_file(probe)
    with PdfiumDocument(file) as document:
        words = [item for item in native_words(document, 1, unseen=True) if item.part is PagePart.CONTENT]
        with document.page(1) as shown:
            text, parts = shown.get_textpage(), [ctypes.c_uint() for _ in "rgba"]

            def operator(index: int) -> int:
                known = pdfium.raw.FPDFText_GetFillColor(text, index, *parts)
                return int.from_bytes(bytes(part.value for part in parts[:3])) if known else 0

            spans = (range(item.run.start, item.run.stop) for item in words)
            return [
                _Native(item, frozenset(map(operator, span)) - {0})
                for item, span in zip(words, spans, strict=True)
            ]


def _unseen(document: PdfiumDocument, number: int, native: Sequence[_Native]) -> set[WrongRun]:
    """Find the words that draw nothing: invisible text or, from some scanners, text under the picture."""
    if not any(each.item.word.is_native for each in native):
        return {each.item.run for each in native}
    with document.page(number) as page:
        scale = _SIDE / max(page.get_size())
        with_text = page.render(scale, grayscale=True, draw_annots=False).to_numpy().copy()
        for item in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
            pdfium.raw.FPDFPageObj_SetIsActive(item, False)
        shows = with_text != page.render(scale, grayscale=True, draw_annots=False).to_numpy()

    def can_be_seen(item: NativeWord) -> bool:
        left, top, right, bottom = (max(int(edge * scale), 0) for edge in item.run.box)
        return item.word.is_native and bool(shows[top : bottom + 1, left : right + 1].any())

    return {each.item.run for each in native if not can_be_seen(each.item)}


def _closure(wrong: Sequence[_Native], native: Sequence[_Native]) -> tuple[set[int], list[_Native]]:
    """The operators that must go so that no word is left in part, and all their words."""
    words_of = defaultdict(list)
    for each in native:
        for operator in each.operators:
            words_of[operator].append(each)
    operators, pending = set[int](), list(wrong)
    while pending:
        for operator in pending.pop().operators - operators:
            operators.add(operator)
            pending += words_of[operator]
    return operators, [each for each in native if each.operators & operators]
