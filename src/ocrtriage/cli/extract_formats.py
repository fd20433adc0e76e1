"""The formats in which `extract` gives a document."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ocrtriage.api.documents import Document, Page
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.layout import PageLayout
from ocrtriage.model.locations import path_text
from ocrtriage.wording import named_pages


class OutputFormat(NamedTuple):
    render: Callable[[Document], str]
    ending: str
    is_xml: bool = False
    """If so, two documents cannot follow each other in one stream."""


def name_of(document: Document) -> str:
    return path_text(os.fsencode(document.name or ""))


def _json(document: Document) -> str:
    from ocrtriage.archive.exports.rows import SCHEMA_VERSION

    return json_line({"schema_version": SCHEMA_VERSION, **_document_row(document)}).decode()


def _document_row(document: Document) -> dict[str, Any]:
    fields = ("verdict", "sha256", "size", "media_type", "damaged", "error", "page_count", "text")
    return {
        "name": document.name and name_of(document),
        **{name: getattr(document, name) for name in fields},
        "pages": list(map(_page_row, document.pages)),
        "members": list(map(_document_row, document.members)),
    }


def _page_row(page: Page) -> dict[str, Any]:
    from ocrtriage.text.positions import position_fields

    fields = ("needs_ocr", "reason", "text", "markdown", "text_source", "language", "outcome", "warning")
    row = {"page": page.number, **{name: getattr(page, name) for name in fields}}
    return row | position_fields(page.layout)


def _hocr(document: Document) -> str:
    from ocrtriage.text.ocr_formats import hocr_of

    return hocr_of(_sheets(document), name_of(document))


def _alto(document: Document) -> str:
    from ocrtriage.text.ocr_formats import alto_of

    return alto_of(_sheets(document), name_of(document))


def _sheets(document: Document) -> list[tuple[int, PageLayout]]:
    """The pages that have a size, with their numbers: the document's own, and then its members'."""
    if not (sheets := [(page.number, page.layout) for page in _pages(document) if page.width]):
        raise OcrtriageError("it has no page with positions, as only PDFs and images have")
    return sheets


def without_positions(document: Document, prefix: str = "") -> Iterator[str]:
    """Yield a warning for the document, and for each member, that has text which hOCR and ALTO leave out."""
    if numbers := [page.number for page in document.pages if page.text.strip() and not page.width]:
        yield f"{prefix}The text of {named_pages(numbers)} has no positions, so it is left out"
    for member in document.members:
        yield from without_positions(member, f"{prefix}{member.name}: ")


def _pages(document: Document) -> Iterator[Page]:
    yield from document.pages
    for member in document.members:
        yield from _pages(member)


FORMATS = {
    "text": OutputFormat(lambda document: document.text, ".txt"),
    "markdown": OutputFormat(lambda document: document.markdown, ".md"),
    "json": OutputFormat(_json, ".json"),
    "hocr": OutputFormat(_hocr, ".hocr", is_xml=True),
    "alto": OutputFormat(_alto, ".xml", is_xml=True),
}
