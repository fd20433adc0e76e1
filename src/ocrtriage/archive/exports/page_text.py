"""Pages with their text, for the formats that carry it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ocrtriage.archive.exports.rows import Row
from ocrtriage.archive.texts import extract_new_text, has_text, text_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.texts import StoredPage, gaps
from ocrtriage.errors import OcrtriageError
from ocrtriage.settings import Settings
from ocrtriage.text.best import language_of_page


@contextmanager
def with_text(catalog: Catalog, settings: Settings) -> Iterator[None]:
    """Extract what is new before the block, and after it tell of files whose text is missing."""
    extract_new_text(catalog, settings)
    yield
    if unreached := gaps(catalog).unreached_files:
        raise OcrtriageError(
            f"The export is written, but lacks the own text of {unreached:,} of the files: they changed or"
            " cannot be reached. Scan again, then export again."
        )


def page_fields(page: StoredPage) -> Row:
    read = page.ocr_result
    return {
        "page": page.number,
        "needs_ocr": page.classified.needs_ocr,
        "reason": page.classified.reason.value,
        "confidence": page.classified.confidence,
        "language": read and read.language,
        "ocr": read
        and {
            "engine": read.engine,
            "outcome": read.outcome,
            "confidence": read.confidence,
            "error": read.error,
            "doubt": read.doubt,
        },
    }


def text_fields(page: StoredPage) -> Row:
    """Null where no text is stored, which is not the same as a page without text."""
    if not has_text(page):
        return {"text": None, "text_source": None}
    text, source = text_of(page)
    language = language_of_page(text, page.classified, page.ocr_result)
    return {"text": text, "text_source": source, "language": language}
