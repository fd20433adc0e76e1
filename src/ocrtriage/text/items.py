"""Positioned text, images, links and form fields, with pdf-inspector's keys."""

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocrtriage.model.evidence import around
from ocrtriage.model.layout import Box
from ocrtriage.model.results import PageResult
from ocrtriage.pdf.annotations import filled_fields
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.geometry import Transform, apply
from ocrtriage.pdf.page_content import links_on, shown_box, to_shown, weight_and_slant

Item = dict[str, Any]

_NO_FONT = {
    "rotation": 0.0,
    "font": "",
    "font_size": 0.0,
    "is_bold": False,
    "is_italic": False,
    "fill_color": None,
    "stroke_color": None,
}
_TIDY = str.maketrans({"\x02": "-", "\ufffe": "-", "\0": ""})


def list_items(
    file: BinaryIO, passwords: Sequence[str], pages: Sequence[PageResult], heartbeat: Callable[[], None]
) -> list[Item]:
    """List the pages' text, images, links and fields, except garbled text and pages that cannot be loaded."""
    items: list[Item] = []
    with PdfiumDocument(file, passwords) as document:
        for classified in pages:
            heartbeat()
            try:
                with document.page(classified.number) as page:
                    shown, height = to_shown(page), page.get_height()
                    found = [
                        *(() if classified.has_wrong_text else _texts(page, shown)),
                        *_others(page, shown),
                    ]
            except UnreadableError:
                continue
            for text, (left, top, right, bottom), rest in found:
                # From the bottom left corner of the page as it is shown.
                box = {"x": left, "y": height - bottom, "width": right - left, "height": bottom - top}
                place = {name: round(value, 2) for name, value in box.items()}
                items.append({"text": text, "page": classified.number} | place | rest)
    return items


def _texts(page: pdfium.PdfPage, shown: Transform) -> Iterator[tuple[str, Box, Item]]:
    """Yield the text, box and style of each run. Level text gets its box from its baseline and its size."""
    text = page.get_textpage()
    for style, start, chars, box in _stretches(text, shown):
        if not style["rotation"]:
            raw.FPDFText_GetCharOrigin(text, start, x := ctypes.c_double(), y := ctypes.c_double())
            baseline = apply(shown, x.value, y.value)[1]
            box = box[0], baseline - style["font_size"], box[2], baseline
        yield chars.translate(_TIDY).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), box, style


def _stretches(text: pdfium.PdfTextPage, shown: Transform) -> list[tuple[Item, int, str, Box]]:
    """Group characters into runs of one line and style: (style, first index, text, box)."""
    stretches: list[tuple[Item, int, str, Box]] = []
    styles: dict[bytes, Item] = {}
    spaces = "\n"
    for index in range(text.count_chars()):
        char = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if char.isspace():
            spaces += char
            continue
        owner = raw.FPDFText_GetTextObject(text, index)
        if (style := styles.get(bytes(owner))) is None:
            style = styles[bytes(owner)] = _style(text, index, owner, shown)
        box = shown_box(shown, *text.get_charbox(index, loose=True))
        if (
            "\n" not in spaces
            and stretches[-1][0] == style
            and _gap(stretches[-1][3], box) < style["font_size"]
        ):
            _, start, chars, before = stretches[-1]
            stretches[-1] = style, start, chars + " " * bool(spaces) + char, around((before, box))
        else:
            stretches.append((style, index, char, box))
        spaces = "\n" if char in "\x02\ufffe" else ""  # PDFium joins the next line to a hyphen
    return stretches


def _gap(first: Box, second: Box) -> float:
    return max(second[0] - first[2], first[0] - second[2], second[1] - first[3], first[1] - second[3])


def _style(text: pdfium.PdfTextPage, index: int, owner: Any, shown: Transform) -> Item:
    """The item fields for the font, colour and rotation of text object `owner`, at character `index`."""
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    across, down = apply((*shown[:4], 0, 0), matrix.a, matrix.b)
    raw.FPDFFont_GetBaseFontName(
        raw.FPDFTextObj_GetFont(owner), name := ctypes.create_string_buffer(256), len(name)
    )
    bold, italic = weight_and_slant(font := name.value.decode(errors="replace"))
    mcid = raw.FPDFPageObj_GetMarkedContentID(owner)
    return {
        "rotation": round(math.degrees(math.atan2(-down, across)), 2) % 360,
        "font": font,
        "font_size": round(abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d), 2),
        "is_bold": bold,
        "is_italic": italic,
        "fill_color": _colour(raw.FPDFText_GetFillColor, text, index),
        "stroke_color": _colour(raw.FPDFText_GetStrokeColor, text, index),
        "item_type": "text",
        "mcid": mcid if mcid >= 0 else None,
    }


def _colour(getter: Callable[..., int], text: pdfium.PdfTextPage, index: int) -> list[int] | None:
    parts = [ctypes.c_uint() for _ in range(4)]
    return [part.value for part in parts[:3]] if getter(text, index, *parts) else None


def _others(page: pdfium.PdfPage, shown: Transform) -> Iterator[tuple[str, Box, Item]]:
    """Yield the text, box and item fields of a page's images, links and filled form fields."""

    def kind(name: str) -> Item:
        return _NO_FONT | {"item_type": name, "mcid": None}

    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, form = image.get_bounds(), image.container
        while form is not None:
            bounds, form = form.get_matrix().on_rect(*bounds), form.container
        yield "", shown_box(shown, *bounds), kind("image")
    for box, url in links_on(page, shown):
        yield url, box, kind("link") | {"url": url}
    for name, value, rect in filled_fields(page):
        yield f"{name}: {value}" if name else value, shown_box(shown, *rect), kind("form_field")
