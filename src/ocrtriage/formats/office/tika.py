"""A document's text and properties, through Apache Tika."""

import re
from collections.abc import Iterator, Mapping

from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.html import html_text
from ocrtriage.formats.inside import Contents, TextPage
from ocrtriage.formats.parts import locked_document
from ocrtriage.model.properties import Properties
from ocrtriage.model.results import Verdict

_NO_CAP = 2**31 - 1  # Tika cuts text at 500,000 characters without a word, unless it is given another length
_NO_DOCUMENT = ("application/x-tika-ooxml", "application/x-tika-msoffice", "application/zip")
_EMBEDDED = '<div class="package-entry"'
# The heading that Tika gives each embedded file: a pasted scan's name is no text of the document.
_EMBEDDED_NAME = re.compile(rf"({_EMBEDDED}>)\s*<h1>[^<]*</h1>")
_DIVISION = re.compile(r"</div>|<div\b[^>]*>")
_BULLETED = re.compile(r"<p\b[^>]*>[·•\uf0b7]\s(.*?)</p>", re.DOTALL)
# OpenDocument pads each row to the sheet's full width, and each sheet with empty rows.
_PADDING = re.compile(r'\s*<td colspan="\d{3,}"[^>]*/>(?=</tr>)')
_EMPTY_ROW = re.compile(r"<tr>(?:\s*<td\b[^>]*/>)*\s*</tr>")
_REAL_DATE = re.compile(r"(19[7-9]|[2-9]\d\d)\d-")


def read_document(data: bytes, page_start: str | None = None, *, embedded: bool = True) -> Contents:
    """Read all of a document's text, headers and footers included. Raises RefusalError.

    `page_start` is the class of the divisions that begin its pages. `embedded` keeps embedded files' text.
    """
    body, properties = extract(data)
    return Contents([page_of(html) for html in split_pages(body, page_start, embedded=embedded)], properties)


def page_of(html: str) -> TextPage:
    """Make a page from Tika's XHTML, with empty rows dropped and bulleted paragraphs made into lists."""
    html = _BULLETED.sub(r"<ul><li>\1</li></ul>", _EMPTY_ROW.sub("", _PADDING.sub("", html)))
    return TextPage(html_text(html), re.sub(r"</ul>\s*<ul>", "", html))


def extract(data: bytes) -> tuple[str, Properties]:
    """Run Tika on a document, and return its body as XHTML, with its properties."""
    from iscc_tika import Extractor, OfficeParserConfig, TesseractOcrConfig

    extractor = (
        Extractor()
        .set_xml_output(True)
        .set_extract_string_max_length(_NO_CAP)
        .set_ocr_config(TesseractOcrConfig().set_skip_ocr(True))
        .set_office_config(OfficeParserConfig().set_include_headers_and_footers(True))
    )
    try:
        markup, metadata = extractor.extract_bytes_to_string(bytearray(data))
    except TypeError as error:  # the binding's word for every failure
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise locked_document() from None
        raise RefusalError(Verdict.CORRUPT, "damaged", f"Tika cannot read it: {str(error)[:200]}") from None
    if metadata["Content-Type"][0] in _NO_DOCUMENT:
        raise RefusalError(Verdict.CORRUPT, "damaged", "Tika finds no document in it")
    body = markup.partition("<body")[2].partition(">")[2].removesuffix("</body></html>")
    return _EMBEDDED_NAME.sub(r"\1", body), _properties(metadata)


def _properties(metadata: Mapping[str, list[str]]) -> Properties:
    """Pick the title and date. A date that was never set comes as the first day of some calendar."""
    dates = (date for key in ("dcterms:created", "dcterms:modified") for date in metadata.get(key, ()))
    date = next(filter(_REAL_DATE.match, dates), None)
    title = " ".join(next(iter(metadata.get("dc:title", ())), "").split())
    return Properties(title=title or None, date=date and date.replace("Z", "+00:00"))


def split_pages(body: str, page_start: str | None, *, embedded: bool) -> Iterator[str]:
    """Cut Tika's XHTML at each `<div>` of the class `page_start`, except within embedded files.

    With no `page_start` it is yielded whole. Otherwise `embedded` says whether to keep embedded files' text.
    """
    pieces, taken, depth, begun = [], 0, 0, False
    for division in _DIVISION.finditer(body if page_start else ""):
        tag = division[0]
        if depth or tag.startswith(_EMBEDDED):
            if not depth:
                pieces.append(body[taken : division.start()])
                taken = division.start()
            depth += -1 if tag == "</div>" else not tag.endswith("/>")
            taken = taken if embedded or depth else division.end()
        elif tag.startswith(f'<div class="{page_start}"'):
            if begun:
                yield "".join(pieces) + body[taken : division.start()]
                pieces, taken = [], division.start()
            begun = True
    yield "".join(pieces) + body[taken:]
