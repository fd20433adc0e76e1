"""Positioned text, images, links and form fields, with the keys that LiteParse can fill."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

from liteparse import AnnotationRect, ParsedPage, TextItem

from ocrtriage.model.results import PageResult
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.text.markdown.layout import bytes_for_layout, lay_out

Item = dict[str, Any]

_BOLD = re.compile("bold|black|heavy|demi", re.I)
_ITALIC = re.compile("italic|oblique", re.I)
_NO_FONT = {
    "font": "",
    "font_size": 0.0,
    "is_bold": False,
    "is_italic": False,
    "fill_color": None,
    "stroke_color": None,
}


def list_items(
    file: BinaryIO, passwords: Sequence[str], pages: Sequence[PageResult], heartbeat: Callable[[], None]
) -> list[Item]:
    """Text that extracts as gibberish is left out."""
    with PdfiumDocument(file, passwords) as document:
        data, password = bytes_for_layout(file, document), document.password
    layouts = lay_out(
        data,
        [page.number for page in pages],
        password,
        upright=False,
        image_mode="placeholder",
        extract_text_metadata=True,
        extract_annotations=True,
        extract_form_fields=True,
        extract_blocks=True,
    )
    items: list[Item] = []
    for classified, page in zip(pages, layouts, strict=True):
        if page is not None:
            items += [] if classified.has_wrong_text else [_text(page, item) for item in page.text_items]
            items += _others(page)
        heartbeat()
    return items


def _text(page: ParsedPage, item: TextItem) -> Item:
    font, size = item.font_name or "", item.font_height or item.font_size or 0.0
    rotation = -round(item.rotation, 2) % 360
    # Level text is placed by its baseline and its em size, and all else by its box.
    level = not rotation and item.font_ascent is not None
    below_top, height = (item.font_ascent or 0.0, size) if level else (item.height, item.height)
    return _placed(page, item.text, item.x, item.y + below_top, item.width, height) | {
        "rotation": float(rotation),
        "font": font,
        "font_size": round(size, 2),
        "is_bold": bool(_BOLD.search(font)),
        "is_italic": bool(_ITALIC.search(font)),
        "fill_color": _rgb(item.fill_color),
        "stroke_color": _rgb(item.stroke_color),
        "item_type": "text",
        "mcid": item.mcid,
    }


def _others(page: ParsedPage) -> Iterator[Item]:
    def other(kind: str, text: str, box: AnnotationRect) -> Item:
        placed = _placed(page, text, box.x, box.y + box.height, box.width, box.height)
        return placed | {"rotation": 0.0, **_NO_FONT, "item_type": kind, "mcid": None}

    for block in page.blocks or ():
        if block.kind == "figure" and block.bbox:
            yield other("image", "", block.bbox)
    for link in page.annotations or ():
        if link.uri and link.rect:
            yield other("link", link.uri, link.rect) | {"url": link.uri}
    for field in page.form_fields or ():
        if field.value and field.rect:
            yield other(
                "form_field", f"{field.name}: {field.value}" if field.name else field.value, field.rect
            )


def _placed(page: ParsedPage, text: str, left: float, bottom: float, width: float, height: float) -> Item:
    """In points, from the bottom left corner of the page as it is shown."""
    box = {"x": left, "y": page.height - bottom, "width": width, "height": height}
    return {"text": text, "page": page.page_num} | {name: round(value, 2) for name, value in box.items()}


def _rgb(argb: str | None) -> list[int] | None:
    return list(bytes.fromhex(argb)[1:]) if argb else None
