"""The headings and lists of DOCX and PPTX, through office-oxide.

Tika finds more of the text, so the text stays Tika's. But it flattens lists, and takes a slide's title for
a paragraph.
"""

from typing import Literal

from ocrtriage.formats.html import html_text
from ocrtriage.formats.inside import TextPage, with_missing_lines


def outline_of(data: bytes, kind: Literal["docx", "pptx"]) -> str:
    """Convert a DOCX or PPTX to HTML. Empty if the library cannot read the file."""
    from office_oxide import Document, OfficeOxideError

    try:
        return str(Document.from_bytes(data, kind).to_html())
    except OfficeOxideError:
        return ""


def with_outline(page: TextPage, outline: str) -> TextPage:
    """Give a page the outline as its HTML, and the lines of it that Tika overlooks, such as a watermark."""
    return TextPage(with_missing_lines(page.text, html_text(outline)), outline)
