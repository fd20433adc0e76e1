"""Which words a reader can see. OCR and font repair could also give those that a page covers up.

Each word is cut into cells of about a letter. There the page, as a viewer draws it, must look like the
picture that the word came from, and must not be blacked out.
"""

import ctypes
import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from msgspec.structs import replace
from numpy.typing import NDArray
from pypdfium2 import raw

from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.native import NativeWord, part_of
from ocrtriage.ocr.rendering import hide_text
from ocrtriage.pdf.document import PagePart, PdfiumDocument
from ocrtriage.recognition.marks import Pixels
from ocrtriage.recognition.pictures import dilated, integral, resized

_SIDE = 1200  # pixels
_WHITE = 230
_CELL_LENGTH, _CELL_HEIGHT = 0.8, 0.7  # in word heights. A cover may leave the tips of letters out.
_DARK, _FAINT = 0.3, 0.042  # of the paper's brightness: a cell's mean, and its standard deviation
_BLANK, _GRAIN = 6.0, 3.0  # standard deviations, in grey levels
_ALIKE = 0.35  # squared correlation
_CHANGED, _MOSTLY, _LEFT = 25, 0.6, 0.3  # grey levels, a share of a cell, and one of its contrast


class Visibility(NamedTuple):
    seen: list[NativeWord]
    concealed: list[NativeWord]
    """A word that is partly covered has a part in each."""


class _Cells(NamedTuple):
    """One value a cell."""

    word: NDArray[np.intp]
    has_ink: NDArray[np.bool_]
    """In the picture that the word came from."""
    differs: NDArray[np.bool_]
    is_painted_over: NDArray[np.bool_]
    """An outline or a translucent watermark makes it differ too, but leaves its letters to be read."""
    is_dark: NDArray[np.bool_]
    is_faint: NDArray[np.bool_]


def without_covered_words(
    document: PdfiumDocument,
    number: int,
    lines: Sequence[OcrLine],
    *,
    read_without_text: bool,
    picture: Pixels | None = None,
) -> list[OcrLine]:
    """Drop the recognised words that the page, as a viewer draws it, covers or blacks out.

    OCR sees the page with its shading evened out, and with `read_without_text` saw none of its text.
    The `picture` that it read spares drawing that again.
    """
    placed = [(word, line.angle) for line in lines for word in line.words if not word.is_native]
    if not placed:
        return list(lines)
    with document.shown_page(number) as page:
        if picture is None or read_without_text:
            shown = _drawn(page)
            source = _drawn(page) if read_without_text and hide_text(page) else shown
        else:
            sides = (math.ceil(side * _SIDE / max(page.get_size())) for side in page.get_size())
            shown = source = resized(picture, *sides)
        cells = _cells(placed, shown, source, _SIDE / max(page.get_size()))
    covered = _any(cells, cells.has_ink & cells.is_painted_over) | _blacked_out(cells)
    gone = {id(word) for (word, _), is_covered in zip(placed, covered, strict=True) if is_covered}
    kept = (replace(line, words=tuple(w for w in line.words if id(w) not in gone)) for line in lines)
    return [line for line in kept if line.words]


def visibility(
    document: PdfiumDocument, number: int, words: Sequence[NativeWord], given: Iterable[NativeWord]
) -> Visibility:
    """Split a repaired page's words into seen and concealed. Those `given` without the maps count as seen."""
    known = {item.word for item in given}
    new = [item for item in words if item.part is PagePart.CONTENT and item.word not in known]
    if not new:
        return Visibility(list(words), [])
    found = Visibility([], [])
    with document.shown_page(number) as page:
        text, scale = page.get_textpage(), _SIDE / max(page.get_size())
        shown = _drawn(page)
        alone = _drawn_alone(page, text, new)
        # A font may state boxes far larger than its glyphs, which then take in rules and pictures.
        near_ink = dilated(alone < _WHITE, 5, 5).view(np.uint8)

        def unseen(items: Sequence[NativeWord]) -> NDArray[np.bool_]:
            cells = _cells([(item.word, item.angle) for item in items], shown, alone, scale, near_ink)
            hidden = _any(cells, cells.has_ink & cells.differs) | _blacked_out(cells)
            return hidden | ~_any(cells, cells.has_ink)

        suspects = {id(item) for item, is_unseen in zip(new, unseen(new), strict=True) if is_unseen}
        letters = {id(item): _letters(item, page, text) for item in new if id(item) in suspects}
        verdicts = iter(unseen([letter for word in letters.values() for letter in word]) if letters else ())
        for item in words:
            if id(item) not in letters:
                found.seen.append(item)
                continue
            hidden = [bool(next(verdicts)) for _ in letters[id(item)]]
            for is_hidden, part in _parts(item, hidden, page, text):
                (found.concealed if is_hidden else found.seen).append(part)
    return found


def _letters(item: NativeWord, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> list[NativeWord]:
    """Split a word into one-letter words, or keep it whole if its text and its glyphs do not pair off."""
    count = len(item.word.text)
    if count != item.run.stop - item.run.start:
        return [item]
    return [part_of(item, at, at + 1, page, text) for at in range(count)]


def _parts(
    item: NativeWord, hidden: Sequence[bool], page: pdfium.PdfPage, text: pdfium.PdfTextPage
) -> Iterable[tuple[bool, NativeWord]]:
    """Split a word by which letters are `hidden`, and yield (is hidden, part)."""
    # A letter or two that show among covered ones are the cover's own edge or label.
    runs = [(is_hidden, len(list(run))) for is_hidden, run in groupby(hidden)]
    if len(runs) == 1 or not any(length > 2 for is_hidden, length in runs if not is_hidden):
        yield any(hidden), item
        return
    start = 0
    for is_hidden, length in runs:
        yield is_hidden or length <= 2, part_of(item, start, start + length, page, text)
        start += length


def _drawn(page: pdfium.PdfPage, *, annotations: bool = True) -> Pixels:
    bitmap = page.render(_SIDE / max(page.get_size()), grayscale=True, draw_annots=annotations)
    return np.array(bitmap.to_numpy(), np.uint8).reshape(bitmap.height, bitmap.width)


def _drawn_alone(page: pdfium.PdfPage, text: pdfium.PdfTextPage, words: Sequence[NativeWord]) -> Pixels:
    """Render only these words' text objects, black on white. This spoils the page for other drawing."""
    places = (index for item in words for index in range(item.run.start, item.run.stop))
    owners = {bytes(raw.FPDFText_GetTextObject(text, index)) for index in places}
    pending = [raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page))]
    while pending:
        item = pending.pop()
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(item)
            pending += (raw.FPDFFormObj_GetObject(item, ctypes.c_ulong(index)) for index in range(count))
        elif bytes(item) in owners:
            raw.FPDFPageObj_SetFillColor(item, 0, 0, 0, 255)
            raw.FPDFPageObj_SetStrokeColor(item, 0, 0, 0, 255)
        else:
            raw.FPDFPageObj_SetIsActive(item, False)
    return _drawn(page, annotations=False)


def _cells(
    placed: Sequence[tuple[OcrWord, float]],
    shown: Pixels,
    source: Pixels,
    scale: float,
    mask: Pixels | None = None,
) -> _Cells:
    """Compare the `shown` page with the words' `source` picture, in cells of about a letter.

    `placed` has each word with its line's angle. `scale` is in pixels a point, and `mask` is 0 or 1.
    """
    word, (left, top, right, bottom) = _cell_boxes(placed, scale, shown.shape)
    paper = np.percentile(shown[::4, ::4], 99)

    def total(first: Pixels, second: Pixels) -> NDArray[np.float64]:
        corners = integral(first, second)[[bottom, top, bottom, top], [right, left, left, right]]
        return np.asarray(corners[0] + corners[1] - corners[2] - corners[3])

    area = np.maximum((right - left) * (bottom - top) if mask is None else total(mask, mask), 1)
    shown, source = (shown, source) if mask is None else (shown * mask, source * mask)
    ones = np.ones_like(shown)

    def moments(picture: Pixels) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        first = total(picture, ones) / area
        return first, total(picture, picture) / area - first**2

    (shown_mean, shown_variance), (source_mean, source_variance) = moments(shown), moments(source)
    covariance = total(shown, source) / area - shown_mean * source_mean
    differs = covariance**2 < _ALIKE * (shown_variance + _GRAIN**2) * (source_variance + _GRAIN**2)
    changed = (
        total((np.maximum(shown, source) - np.minimum(shown, source) > _CHANGED).view(np.uint8), ones) / area
    )
    is_flat = shown_variance < _LEFT**2 * source_variance
    painted_over = is_flat | ((changed >= _MOSTLY) & (covariance < _LEFT * source_variance))
    dark, faint = (area > 1) & (shown_mean < _DARK * paper), shown_variance < (_FAINT * paper) ** 2
    return _Cells(word, source_variance > _BLANK**2, differs, painted_over, dark, faint)


def _cell_boxes(
    placed: Sequence[tuple[OcrWord, float]], scale: float, shape: Sequence[int]
) -> tuple[NDArray[np.intp], list[NDArray[np.intp]]]:
    """Each cell's word, and their four edges in pixels."""
    x, y, width, height = scale * np.array([(w.x, w.y, w.width, w.height) for w, _ in placed]).T
    angles, height = np.radians([angle for _, angle in placed]), np.maximum(height, 1)
    letters = np.array([len(word.text) for word, _ in placed])
    counts = np.round(width / (_CELL_LENGTH * height)).clip(1, letters + 1).astype(np.intp)
    word = np.repeat(np.arange(len(placed)), counts)
    step, index = (width / counts)[word], np.arange(len(word)) - (np.cumsum(counts) - counts)[word]
    along = (index + 0.5) * step - width[word] / 2
    dx, dy = np.cos(angles)[word], -np.sin(angles)[word]
    length = np.maximum(step, _CELL_LENGTH * height[word]).clip(4) / 2
    # A dash or a full stop fills its own box, so its cell takes in some paper.
    across = np.maximum(_CELL_HEIGHT * height[word], np.minimum(step, 4 * height[word]) * 0.7).clip(4) / 2
    reach_x, reach_y = np.where(abs(dx) > abs(dy), (length, across), (across, length))
    x, y = x[word] + along * dx, y[word] + along * dy
    edges = (x - reach_x, y - reach_y, x + reach_x, y + reach_y)
    limits = (shape[1], shape[0]) * 2
    return word, [
        np.round(edge).clip(0, most).astype(np.intp) for edge, most in zip(edges, limits, strict=True)
    ]


def _any(cells: _Cells, holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each word, whether `holds` is true of any of its cells."""
    return np.bincount(cells.word, holds) > 0


def _blacked_out(cells: _Cells) -> NDArray[np.bool_]:
    """For each word, whether it has a solid dark cell, and at most half of its cells are dark but legible."""
    # Print on a black panel or in a shadow has solid cells too, between its letters.
    solid, legible = cells.is_dark & cells.is_faint, cells.is_dark & ~cells.is_faint
    return _any(cells, solid) & (2 * np.bincount(cells.word, legible) <= np.bincount(cells.word))
