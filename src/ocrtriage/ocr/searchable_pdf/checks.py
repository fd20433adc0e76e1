"""What is proved of each copy before it is kept."""

from collections.abc import Iterable, Sequence

from ocrtriage.language.spelling import bare_letters
from ocrtriage.language.terms import terms_of
from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.native_text import native_text

_SIDE = 1200  # pixels
_NEARLY_ALL, _MOST = 0.95, 0.75


def draws_the_same(original: PdfiumDocument, copy: PdfiumDocument, number: int) -> bool:
    """Whether a page renders alike in both files, pixel for pixel."""
    return _drawn(original, number) == _drawn(copy, number)


def _drawn(document: PdfiumDocument, number: int) -> tuple[object, bytes] | None:
    """A page's size and rendered pixels, or None if it cannot be read."""
    try:
        with document.page(number) as page:
            return page.get_size(), bytes(page.render(_SIDE / max(page.get_size())).buffer)
    except UnreadableError:
        return None


def gives_words(copy: PdfiumDocument, read: OcrResult, layer: Iterable[OcrLine]) -> bool:
    """Whether nearly all of a page's recognised words can be extracted from the copy.

    Not all, since PDFium drops a word that lies on its double, and parts some that run both ways.

    The layer's words must come whole. How native ones are spaced is not the copy's doing, and nor is OCR's
    own spelling of a word that the page already has.
    """
    text = native_text(copy, read.page)
    terms, letters = set(terms_of(text)), bare_letters(text)
    added = [
        terms.issuperset(parts) for line in layer for word in line.words if (parts := terms_of(word.text))
    ]
    kept = [own in letters for word in read.words if word.is_native and (own := bare_letters(word.text))]
    # What OCR makes of rules and patterns lies in heaps. Such a page stays flagged, so the copy may stand.
    share = _NEARLY_ALL if read.outcome is OcrStatus.VERIFIED else _MOST
    return _enough(added, share) and _enough(kept, _NEARLY_ALL)


def _enough(found: Sequence[bool], share: float) -> bool:
    """Whether at least this share is true. One miss is always allowed, unless nothing was found."""
    return found.count(False) <= max(1, (1 - share) * len(found)) and (any(found) or not found)
