"""Recognise one page. It needs no catalog, but calls PDFium and the engine: use it in a worker."""

from collections.abc import Callable, Iterable

from PIL.Image import Image

from ocrtriage.model.ocr import OcrResult
from ocrtriage.ocr.engines import Engine, PageError
from ocrtriage.ocr.native_match import mark_native_matches, native_glyphs
from ocrtriage.ocr.quality import assess
from ocrtriage.ocr.straighten import scaled
from ocrtriage.ocr.unread import InkRow, unread_letters
from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument, UnreadableError


def recognise_page(
    document: PdfiumDocument,
    number: int,
    engine: Engine,
    *,
    dpi: float = 300,
    min_confidence: float = 0.6,
    find_rows: Callable[[Image], Iterable[InkRow]] = lambda image: (),
) -> OcrResult:
    """Read the whole page as it is shown. A page that cannot be read is an outcome, not an exception.

    `find_rows` gives the writing in the page's picture, against which the reading is checked.
    """
    try:
        image = document.render(number, dpi, grayscale=True).convert("L")
        points = POINTS_PER_INCH / image.info["dpi"][0]
        lines = scaled(engine.read(image), points)
        glyphs = native_glyphs(document, number)
    except (UnreadableError, PageError) as error:
        return OcrResult.failed(number, engine.name, str(error))
    unread = unread_letters(find_rows(image), lines, glyphs, (image.width * points, image.height * points))
    return assess(number, engine.name, mark_native_matches(lines, glyphs), min_confidence, unread)
