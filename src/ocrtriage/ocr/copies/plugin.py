"""An OCRmyPDF plugin whose "engine" hands over stored words."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ocrmypdf import hookimpl
from ocrmypdf.models.ocr_element import Baseline, BoundingBox, OcrClass, OcrElement
from ocrmypdf.pluginspec import OcrEngine, OrientationConfidence
from PIL import Image

from ocrtriage.pdf.document import POINTS_PER_INCH
from ocrtriage.recognition import Line

_DESCENT = 0.2  # of a line's height


class Sheet(NamedTuple):
    """The words for one page, in points from its top left corner, whatever its /Rotate says."""

    width: float
    height: float
    lines: Sequence[Line]
    on_done: Callable[[], None]


sheets: list[Sheet] = []
"""Those of the file in hand. OCRmyPDF's plugins are global, so a process makes one copy at a time."""


class StoredWords(OcrEngine):
    def __str__(self) -> str:
        return "ocrtriage"

    @staticmethod
    def version() -> str:
        return "1"

    @staticmethod
    def creator_tag(options: Any) -> str:
        return "ocrtriage"

    @staticmethod
    def languages(options: Any) -> set[str]:
        return set(options.languages)

    @staticmethod
    def get_orientation(input_file: Path, options: Any) -> OrientationConfidence:
        return OrientationConfidence(0, 0.0)

    @staticmethod
    def supports_generate_ocr() -> bool:
        return True

    @staticmethod
    def generate_ocr(input_file: Path, options: Any, page_number: int = 0) -> tuple[OcrElement, str]:
        width, height, lines, on_done = sheets[page_number]
        on_done()
        page = OcrElement(OcrClass.PAGE, BoundingBox(0, 0, width, height), dpi=POINTS_PER_INCH)
        page.children = [_element(line) for line in lines]
        return page, ""

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: Any) -> None:
        raise NotImplementedError("OCRmyPDF calls generate_ocr instead")

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: Any) -> None:
        raise NotImplementedError("OCRmyPDF calls generate_ocr instead")


@hookimpl(tryfirst=True)
def get_ocr_engine() -> OcrEngine:
    return StoredWords()


@hookimpl(tryfirst=True)
def rasterize_pdf_page(output_file: Path, options: Any) -> Path | None:
    """Only `force` has a use for the picture, since nothing is recognised."""
    if options.is_force_mode:
        return None
    Image.new("1", (8, 8), 1).save(output_file, "PNG", dpi=(POINTS_PER_INCH, POINTS_PER_INCH))
    return output_file


def _element(line: Line) -> OcrElement:
    """OCRmyPDF wants whole quarter turns as an angle, and the rest as the slope of the baseline."""
    quarter = round(line.angle / 90) * 90
    tilt = math.radians(line.angle - quarter)
    dx, dy = Line((), quarter).direction

    def box(x: float, y: float, length: float, height: float) -> BoundingBox:
        reach_x, reach_y = (
            (abs(dx * length) + abs(dy * height)) / 2,
            (abs(dy * length) + abs(dx * height)) / 2,
        )
        return BoundingBox(x - reach_x, y - reach_y, x + reach_x, y + reach_y)

    # The line's box is the one it would have if it ran straight on from where it starts.
    first = min(line.words, key=lambda word: word.x * dx + word.y * dy)
    length = max(
        (w.x - first.x) * dx + (w.y - first.y) * dy + (w.width + first.width) / 2 for w in line.words
    )
    tall = sorted(word.height for word in line.words)[len(line.words) * 3 // 4]
    shift = (length - first.width) / 2
    return OcrElement(
        OcrClass.LINE,
        box(first.x + dx * shift, first.y + dy * shift, length, max(tall, 1)),
        textangle=quarter % 360,
        baseline=Baseline(-math.tan(tilt), -_DESCENT * tall),
        children=[
            OcrElement(OcrClass.WORD, box(w.x, w.y, w.width, w.height), text=w.text) for w in line.words
        ],
    )
