"""OCR one page, with the detector's eye for writing as a check on the engine. For use in a worker."""

from PIL.Image import Image

from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.model.ocr import OcrResult
from ocrtriage.ocr.engines import Engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.ocr.unread import InkRow
from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument

_INK_DPI = 100


def read_page(
    document: PdfiumDocument, number: int, engine: Engine, dpi: int, min_confidence: float
) -> OcrResult:
    return recognise_page(document, number, engine, dpi=dpi, min_confidence=min_confidence, find_rows=_rows)


def _rows(image: Image) -> list[InkRow]:
    dpi = image.info["dpi"][0]
    shrink = max(1, round(dpi / _INK_DPI))
    small, points = image.reduce(shrink), shrink * POINTS_PER_INCH / dpi
    return [
        InkRow(row.x0 * points, row.y0 * points, row.x1 * points, row.y1 * points, row.letters)
        for row in find_ink(GrayImage(small.tobytes(), *small.size)).rows
    ]
