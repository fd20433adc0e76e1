"""Cut sample words out of their pages, and read them. They are set in lines, which show their language."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ocrtriage.language.names import AUTO
from ocrtriage.language.spelling import as_typed
from ocrtriage.ocr.font_repair.glyphs import SampleWord
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.pdf.canvas import Canvas, open_canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import Box, Pixels
from ocrtriage.verification.consensus import words_between

# In pixels.
_CAPITAL, _SPACE = 24, 22
_ROW, _BASELINE, _WIDTH = 60, 40, 1400
_ROWS_AT_ONCE = 50
_TOP, _BOTTOM = 6, 8  # of a row, which hold only the tallest accents
_FAINTEST_INK = 30


class _Slot(NamedTuple):
    sample: SampleWord
    row: int
    left: int
    pixels: Pixels


def read_samples(
    document: PdfiumDocument,
    samples: Sequence[SampleWord],
    engine: LocalEngine,
    hint: str | None,
    heartbeat: Callable[[], None],
) -> None:
    """OCR the samples, and set each one's `reading` ("" if nothing is found), `frames` and `confidence`."""
    strips = {}
    for number, group in groupby(sorted(samples, key=lambda s: s.place.page), lambda s: s.place.page):
        heartbeat()
        with open_canvas(document, number) as canvas:
            strips.update({sample: _strip(canvas, sample) for sample in group})
    for _, slots in groupby(_laid_out(samples, strips), lambda slot: slot.row // _ROWS_AT_ONCE):
        heartbeat()
        _read([slot._replace(row=slot.row % _ROWS_AT_ONCE) for slot in slots], engine, hint)


def _strip(canvas: Canvas, sample: SampleWord) -> Pixels:
    """Render a sample word upright and black on white, one row high."""
    _, x, y, (dx, dy), em, ink = sample.place
    scale = _CAPITAL / (em * sample.glyphs[0].font.tall)
    top = min(max(round(_BASELINE - ink.top * scale) - 1, 0), _ROW - 1)
    bottom = min(max(round(_BASELINE - ink.bottom * scale) + 1, top + 1), _ROW)
    width = min(round((ink.right - ink.left) * scale) + 3, _WIDTH)
    shift = 1 - scale * (ink.left + x * dx + y * dy), _BASELINE - top - scale * (y * dx - x * dy)
    drawn = canvas.draw((scale * dx, -scale * dy, scale * dy, scale * dx, *shift), width, bottom - top)
    grey = np.frombuffer(drawn.pixels, np.uint8).reshape(drawn.height, drawn.width)
    contrast = np.abs(grey - np.median(np.concatenate([grey[0], grey[-1], grey[:, -1]])))
    strip = np.full((_ROW, width), 255, np.uint8)
    if contrast.max() >= _FAINTEST_INK:
        strip[top:bottom] = 255 - contrast * (255 / contrast.max())
    return strip


def _laid_out(samples: Sequence[SampleWord], strips: dict[SampleWord, Pixels]) -> Iterator[_Slot]:
    """Place the samples' images side by side, wrapping into rows."""
    row = left = 0
    for sample in samples:
        if left and left + strips[sample].shape[1] > _WIDTH:
            row, left = row + 1, 0
        yield _Slot(sample, row, left, strips[sample])
        left += strips[sample].shape[1] + _SPACE


def _read(slots: Sequence[_Slot], engine: LocalEngine, hint: str | None) -> None:
    """OCR one sheet of slots. Stores the results on their samples, and counts the fonts' languages."""
    pixels = np.full(((slots[-1].row + 1) * _ROW, _WIDTH + 2 * _SPACE), 255, np.uint8)
    rows = [list(group) for _, group in groupby(slots, lambda slot: slot.row)]
    for _, at, left, strip in slots:
        pixels[at * _ROW : (at + 1) * _ROW, _SPACE + left :][:, : strip.shape[1]] = strip
    ends = (2 * _SPACE + row[-1].left + row[-1].pixels.shape[1] for row in rows)
    boxes = [
        LineBox.around(Box(0, at * _ROW + _TOP, end, (at + 1) * _ROW - _BOTTOM))
        for at, end in enumerate(ends)
    ]
    for row, line in zip(rows, engine.read_boxes(pixels, boxes, hint), strict=True):
        for sample, _, left, strip in row:
            start, end = left + _SPACE / 2, left + strip.shape[1] + 1.5 * _SPACE
            own = line._replace(words=words_between(line.words, start, end))
            sample.reading, sample.frames = as_typed(own.text), line.frames.between(start, end)
            sample.confidence = min((word.chance for word in own.words), default=0.0)
            sample.glyphs[0].font.languages.update([line.language] * (line.language != AUTO))
