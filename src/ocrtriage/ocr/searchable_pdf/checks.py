"""What is proved of each copy before it is kept."""

from collections.abc import Iterable

from ocrtriage.language.letters import bare_letters
from ocrtriage.model.ocr import Word
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.native_text import native_text

_SIDE = 1200  # pixels
_FOUND_SHARE = 0.95


def draws_the_same(original: PdfiumDocument, copy: PdfiumDocument, number: int) -> bool:
    """Pixel for pixel."""
    return _drawn(original, number) == _drawn(copy, number)


def _drawn(document: PdfiumDocument, number: int) -> tuple[object, bytes] | None:
    try:
        with document.page(number) as page:
            return page.get_size(), bytes(page.render(_SIDE / max(page.get_size())).buffer)
    except UnreadableError:
        return None


def gives_words(copy: PdfiumDocument, number: int, words: Iterable[Word]) -> bool:
    """Nearly all, since PDFium drops a word that lies on its double, and parts some that run both ways."""
    text = bare_letters(native_text(copy, number))
    found = [letters in text for word in words if (letters := bare_letters(word.text))]
    return found.count(False) <= max(1, (1 - _FOUND_SHARE) * len(found)) and (any(found) or not found)
