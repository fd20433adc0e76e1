"""Cut words out of their pages, set them in lines on one clean sheet, and read that."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image

from ocrtriage.ocr.engines import Engine
from ocrtriage.ocr.font_repair.glyphs import Sample
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.pixels.letters import Pixels
from ocrtriage.ocr.pixels.prepared import prepare
from ocrtriage.pdf.canvas import Canvas, open_canvas
from ocrtriage.pdf.document import PdfiumDocument

# In pixels.
_CAPITAL, _SPACE, _MARGIN = 24, 22, 40
_ROW, _BASELINE, _WIDTH = 60, 40, 1400
_ROWS_A_SHEET = 50
_DPI = 250
_FAINTEST_INK = 30


class _Slot(NamedTuple):
    sample: Sample
    row: int
    left: int
    pixels: Pixels


def read_samples(
    document: PdfiumDocument,
    samples: Sequence[Sample],
    engine: Engine,
    hint: str | None,
    heartbeat: Callable[[], None],
) -> None:
    """Give each its reading, which is empty if OCR found nothing there."""
    strips = {}
    for number, group in groupby(sorted(samples, key=lambda s: s.place.page), lambda s: s.place.page):
        heartbeat()
        with open_canvas(document, number) as canvas:
            strips.update({sample: _strip(canvas, sample) for sample in group})
    for _, slots in groupby(_laid_out(samples, strips), lambda slot: slot.row // _ROWS_A_SHEET):
        heartbeat()
        _read([slot._replace(row=slot.row % _ROWS_A_SHEET) for slot in slots], engine, hint)


def _strip(canvas: Canvas, sample: Sample) -> Pixels:
    """The word upright and black on white, a row high."""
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


def _laid_out(samples: Sequence[Sample], strips: dict[Sample, Pixels]) -> Iterator[_Slot]:
    row = left = 0
    for sample in samples:
        if left and left + strips[sample].shape[1] > _WIDTH:
            row, left = row + 1, 0
        yield _Slot(sample, row, left, strips[sample])
        left += strips[sample].shape[1] + _SPACE


def _read(slots: Sequence[_Slot], engine: Engine, hint: str | None) -> None:
    sheet = np.full(((slots[-1].row + 1) * _ROW, _WIDTH), 255, np.uint8)
    for sample, row, left, pixels in slots:
        sheet[row * _ROW : (row + 1) * _ROW, left : left + pixels.shape[1]] = pixels
        sample.reading, sample.confidence = "", 0.0
    image = Image.fromarray(np.pad(sheet, _MARGIN, constant_values=255))
    image.info["dpi"] = (_DPI, _DPI)
    rows = {row: list(group) for row, group in groupby(slots, lambda slot: slot.row)}
    local = isinstance(engine, LocalEngine) and engine.read_prepared(
        prepare(np.asarray(image), upright=True), hint
    )
    for line in local.lines if local else engine.read(image):
        for word in line.words if line.direction[0] > 0.99 else ():
            x, row = word.x - _MARGIN, int((word.y - _MARGIN) // _ROW)
            for sample, _, left, pixels in rows.get(row, ()):
                if left <= x <= left + pixels.shape[1]:
                    sample.confidence = min(word.confidence, sample.confidence if sample.reading else 1)
                    sample.reading = f"{sample.reading} {word.text}".lstrip()
                    sample.glyphs[0].font.languages.update(line.language.split("+") if line.language else ())
