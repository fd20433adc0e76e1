"""The records of files and pages, with their text for the formats that carry it."""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from ocrtriage.archive.exports.rows import Row, deletion_rows, file_row, page_row, review_fields
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.archive.texts import has_text, text_of
from ocrtriage.catalog import feed
from ocrtriage.catalog.analyses import media_type_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.members import lineage
from ocrtriage.catalog.texts import StoredPage, properties_of, stored_pages
from ocrtriage.model.locations import Location
from ocrtriage.text.best import language_of_page, warning_for
from ocrtriage.text.positions import position_fields
from ocrtriage.text.widening import other_readings


def records(scope: ExportScope) -> Iterator[Row]:
    """Yield the scope's records of files or pages, followed by any deletions."""
    yield from _pages(scope) if scope.options.pages else _files(scope)
    if scope.since is not None:
        for deletion in feed.deletions(scope.catalog, scope.since):
            yield from deletion_rows(deletion, pages=scope.options.pages)


def _files(scope: ExportScope) -> Iterator[Row]:
    return (file_row(file) | _change(scope, file.location) for file in scope.files())


def _pages(scope: ExportScope) -> Iterator[Row]:
    """Yield a record for each page, with its text if that was asked for."""
    for (location, sha256), pages in groupby(scope.pages(), lambda page: (page.location, page.sha256)):
        rows, change = map(page_row, pages), _change(scope, location)
        if scope.options.text:
            texts = pages_for_index(scope, location, sha256)
            yield from (row | fields | change for row, (_, fields) in zip(rows, texts, strict=True))
        else:
            yield from (row | change for row in rows)


def _change(scope: ExportScope, location: Location) -> Row:
    if scope.since is None:
        return {}
    return {"change": feed.change_of(scope.catalog, location, scope.since)}


def page_fields(page: StoredPage) -> Row:
    """A page's verdict, OCR outcome and review answer, as sidecars and bulk documents give them."""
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
    """A page's text, source and language. Null means that none is stored, not that the page has none."""
    if not has_text(page):
        return {"text": None, "text_source": None}
    text, source = text_of(page)
    language = language_of_page(text, page.classified, page.ocr_result)
    return {"text": text, "text_source": source, "language": language}


def pages_for_index(scope: ExportScope, location: Location, sha256: str) -> Iterator[tuple[StoredPage, Row]]:
    """Yield a file's pages, each with the fields that an index needs: its words and its file's properties."""
    about = _about_file(scope.catalog, location, sha256)
    converted = scope.markdown(sha256) if scope.options.markdown or scope.options.words else None
    for page in stored_pages(scope.catalog, sha256):
        fields = text_fields(page) | {
            "warning": _warning(page),
            "other_readings": other_readings(page.ocr_result),
        }
        made = converted[page.number - 1] if converted else None
        if scope.options.words:
            fields |= position_fields(made.layout if made and not made.is_missing else None)
            if fields["words"] is None and not fields["warning"]:
                fields["warning"] = f"Page {page.number} could not be laid out"
        if scope.options.markdown:
            fields["markdown"] = made.markdown if made and not made.is_missing else None
            if fields["markdown"] is None and not fields["warning"]:
                fields["warning"] = f"Page {page.number} could not be converted to Markdown"
        yield page, fields | about


def _warning(page: StoredPage) -> str | None:
    if page.own is None:
        return f"Page {page.number} lacks its native text: the file is protected or out of reach"
    return warning_for(page.classified, page.ocr_result, page.error)


def _about_file(catalog: Catalog, location: Location, sha256: str) -> Row:
    """A file's title, date and other properties.

    An attachment has the fields of the nearest mail around it.
    """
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
