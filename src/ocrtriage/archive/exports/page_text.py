"""Pages with their text, for the formats that carry it."""

from collections.abc import Iterator

import msgspec

from ocrtriage.archive.exports.rows import Row, review_fields
from ocrtriage.archive.exports.selection import Selection
from ocrtriage.archive.texts import has_text, text_of
from ocrtriage.catalog.analyses import media_type_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.members import lineage
from ocrtriage.catalog.texts import StoredPage, properties_of, stored_pages
from ocrtriage.model.locations import Location
from ocrtriage.text.best import language_of_page, warning_for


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
        **review_fields(page.answer),
    }


def text_fields(page: StoredPage) -> Row:
    """Null where no text is stored, which is not the same as a page without text."""
    if not has_text(page):
        return {"text": None, "text_source": None}
    text, source = text_of(page)
    language = language_of_page(text, page.classified, page.ocr_result)
    return {"text": text, "text_source": source, "language": language}


def pages_for_index(
    selection: Selection, location: Location, sha256: str
) -> Iterator[tuple[StoredPage, Row]]:
    """A file's pages, each with all that an index needs: its words, and what its file says about itself."""
    about = _about_file(selection.catalog, location, sha256)
    converted = selection.markdown(sha256) if selection.options.markdown else None
    for page in stored_pages(selection.catalog, sha256):
        fields = text_fields(page) | {"warning": _warning(page)}
        if selection.options.markdown:
            made = converted[page.number - 1] if converted else None
            fields["markdown"] = made.markdown if made and not made.is_missing else None
            if fields["markdown"] is None and not fields["warning"]:
                fields["warning"] = f"Page {page.number} could not be converted to Markdown"
        yield page, fields | about


def _warning(page: StoredPage) -> str | None:
    if page.own is None:
        return f"Page {page.number} lacks its native text: the file is protected or out of reach"
    return warning_for(page.classified, page.ocr_result, page.error)


def _about_file(catalog: Catalog, location: Location, sha256: str) -> Row:
    """An attachment has the fields of the nearest mail that it lies in."""
    own = properties_of(catalog, sha256)
    around = reversed(lineage(catalog, location)[:-1]) if location.members else ()
    mails = (properties_of(catalog, container.sha256).mail for container in around)
    mail = own.mail or next(filter(None, mails), None)
    return {
        "media_type": media_type_of(catalog, sha256),
        "title": own.title,
        "date": own.date,
        "container": location.container and str(location.container),
        "mail": msgspec.to_builtins(mail),
    }
