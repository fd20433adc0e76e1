"""LiteParse, kept to layout: no OCR, no page cap, and no input that it would give to another program."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from statistics import median
from typing import Any, BinaryIO

from liteparse import LiteParse, ParsedPage, ParseError

from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.text.markdown.tidy import blocks_of

# It holds all that it has parsed in memory, and says nothing until it is done.
_BATCH_PAGES = 100
_HEADER = b"%PDF-"
# In heights of the body text.
_HEADING_SIZE, _TITLE_SIZE = 1.25, 1.6


def bytes_for_layout(file: BinaryIO, document: PdfiumDocument) -> bytes:
    """LiteParse takes what does not begin as a PDF for an office file. The copy stays in memory."""
    file.seek(0)
    data = file.read()
    # It also prints what hidden fields and password fields hold.
    if (document.has_form() or b"/Widget" in data) and (cleared := document.without_concealed_fields()):
        return cleared
    if data.startswith(_HEADER):
        return data
    copy = BytesIO()
    document.save(copy)
    return copy.getvalue()


def lay_out(
    data: bytes, numbers: Sequence[int], password: str | None = None, *, upright: bool = True, **extras: Any
) -> Iterator[ParsedPage | None]:
    """One for each number: None for a page that cannot be parsed. `extras` are LiteParse's options."""
    for start in range(0, len(numbers), _BATCH_PAGES):
        batch = numbers[start : start + _BATCH_PAGES]
        pages = _parse(data, batch, password, extras)
        # It reads a page that is upside down from its last word to its first.
        if upright and (turns := {n: turn for n, page in pages.items() if (turn := _turn_of(page))}):
            corrections = {"page_orientation_corrections": list(turns.items())}
            pages |= _parse(data, list(turns), password, extras | corrections)
        yield from map(pages.get, batch)


def _parse(
    data: bytes, numbers: Sequence[int], password: str | None, extras: dict[str, Any]
) -> dict[int, ParsedPage]:
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        target_pages=",".join(map(str, numbers)),
        max_pages=max(numbers),
        password=password,
        continue_on_page_error=True,
        keep_headers_footers=True,  # a Bates number or a court's stamp is nothing else
        preserve_very_small_text=True,
        quiet=True,
        **({"image_mode": "off"} | extras),
    )
    try:
        return {page.page_num: page for page in parser.parse(data).pages}
    except ParseError:
        return {}


def blocks_with_headings(page: ParsedPage) -> list[str]:
    """LiteParse takes a heading of one short word, such as "Results", for a paragraph."""
    heights = [item.height for item in page.text_items for _ in item.text]
    body = median(heights) if heights else 0
    large = {
        item.text.strip(): "#" if item.height >= _TITLE_SIZE * body else "##"
        for item in page.text_items
        if item.height >= _HEADING_SIZE * body
        and not item.rotation
        and re.fullmatch(r"\s*[^\W\d]{3,}\s*", item.text)
    }
    return [
        f"{large[word]} {word}" if (word := block.strip("*")) in large else block
        for block in blocks_of(page.markdown)
    ]


def columns_of(page: ParsedPage | None) -> int:
    layout = page and page.complexity and page.complexity.layout
    return layout.column_count if layout else 1


def _turn_of(page: ParsedPage) -> int:
    """The quarter turn, in degrees clockwise, at which most of the text stands."""
    letters: Counter[int] = Counter()
    for item in page.text_items:
        letters[round(item.rotation / 90) * 90 % 360] += len(item.text)
    return max(letters, key=letters.__getitem__, default=0)
