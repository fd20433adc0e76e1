"""Recognise one page. It needs no catalog, but calls PDFium and the engine: use it in a worker."""

from ocrtriage.ocr.engines import Engine, PageError
from ocrtriage.ocr.quality import assess
from ocrtriage.ocr.straighten import scaled
from ocrtriage.ocr.twins import mark_twins, own_glyphs
from ocrtriage.pdf.document import POINTS_PER_INCH, Document, UnreadableError
from ocrtriage.recognition import Recognition


def recognise_page(
    document: Document, number: int, engine: Engine, *, dpi: float = 300, min_confidence: float = 0.6
) -> Recognition:
    """Read the whole page as it is shown. A page that cannot be read is an outcome, not an exception.

    >>> recognise_page(document, 1, open_engine("tesseract", "eng")).text
    """
    try:
        image = document.render(number, dpi, grayscale=True).convert("L")
        lines = scaled(engine.read(image), POINTS_PER_INCH / image.info["dpi"][0])
        glyphs = own_glyphs(document, number)
    except (UnreadableError, PageError) as error:
        return Recognition.failed(number, engine.name, str(error))
    return assess(number, engine.name, mark_twins(lines, glyphs), min_confidence)
