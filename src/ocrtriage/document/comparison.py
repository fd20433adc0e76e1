"""What must be proved of a searchable copy before it may take its original's place."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from ocrtriage.language.terms import terms_of
from ocrtriage.model.ocr import NativeMatch, OcrResult, OcrWord
from ocrtriage.model.results import PageResult
from ocrtriage.ocr.searchable_pdf.checks import draws_the_same
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text
from ocrtriage.text.best import best_text, choose_source
from ocrtriage.text.terms import index_terms


def first_difference(
    original: PdfiumDocument,
    copy: PdfiumDocument,
    pages: Sequence[PageResult],
    readings: Mapping[int, OcrResult],
    heartbeat: Callable[[], None],
) -> str | None:
    """Say how the copy would be worse than its original, or return None.

    Every page is compared, since pages share fonts. Raises UnreadableError for one that cannot be.
    """
    if not len(copy) == len(original) == len(pages):
        return "its copy has another number of pages"
    for page in pages:
        heartbeat()
        before, after = (native_text(document, page.number) for document in (original, copy))
        if lost_words(before, best_text(before, page, readings.get(page.number)).text, after):
            return f"its copy would lose words on page {page.number}"
        if not draws_the_same(original, copy, page.number):
            return f"page {page.number} of its copy looks different"
    return None


def lost_words(native: str, best: str, in_copy: str) -> set[str]:
    """The native words that the copy lacks. One that the best text lacks too was proved wrong, and may go."""
    if native == in_copy:
        return set()
    return set(terms_of(native)).intersection(terms_of(best)).difference(index_terms(in_copy).split())


def reading_for_copy(
    copy: PdfiumDocument, original: PdfiumDocument, page: PageResult, reading: OcrResult
) -> OcrResult:
    """Adapt an original's OCR result to its copy, whose native text now has those words and font maps."""
    source = choose_source(page, bool(native_text(original, page.number).strip()), reading)
    given = set(index_terms(native_text(copy, reading.page)).split())

    def rematched(word: OcrWord) -> OcrWord:
        is_given = given.issuperset(terms_of(word.text))
        return replace(word, native_match=(word.native_match or NativeMatch.HIDDEN) if is_given else None)

    lines = tuple(replace(line, words=tuple(map(rematched, line.words))) for line in reading.lines)
    return replace(reading, lines=lines, wrong_runs=(), font_maps=(), in_layer=source.replaces_native)
