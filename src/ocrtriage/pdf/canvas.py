"""Draw and extract parts of one page. Places are in points from the top left of what a reader sees."""

import ctypes
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ocrtriage.model.evidence import Box, around
from ocrtriage.pdf.annotations import annotation_page
from ocrtriage.pdf.document import PdfiumDocument

_WHITE = 0xFFFFFFFF
_UNITS = 1 << 16  # PDFium converts whole device units only
# What extraction may add, drop or spell otherwise.
_UNPLACED = re.compile("[-\\s\0\x02\ud800-\udfff\ufffe-\U0010ffff]")


class Bitmap(NamedTuple):
    """A byte a pixel, row after row."""

    pixels: bytes
    width: int
    height: int


@contextmanager
def open_canvas(document: PdfiumDocument, number: int, unit: float = 1) -> Iterator["Canvas"]:
    """Open a page as a `Canvas`, with its annotations. `unit` is the page's /UserUnit."""
    with document.shown_page(number) as page, annotation_page(page, number, markup=True) as annotations:
        yield Canvas(page, annotations, unit)


class Canvas:
    def __init__(self, page: pdfium.PdfPage, annotations: pdfium.PdfPage | None, unit: float = 1) -> None:
        self._page, self._annotations, self._unit = page, annotations, unit
        self._hidden: list[object] = []
        self._textless: list[pdfium.PdfPage] = []

    @cached_property
    def _texts(self) -> list[pdfium.PdfTextPage]:
        """PDFium's text pages for the content and the annotations, including text hidden from drawing."""
        for item in self._hidden:  # or it would not be extracted
            raw.FPDFPageObj_SetIsActive(item, True)
        texts = [page.get_textpage() for page in (self._page, self._annotations) if page]
        for item in self._hidden:
            raw.FPDFPageObj_SetIsActive(item, False)
        return texts

    def draw(self, to_pixels: tuple[float, ...], width: int, height: int, *, smooth: bool = True) -> Bitmap:
        """Render a grey bitmap of this size. `to_pixels` is the matrix from the shown page's points to it."""
        flags = 0 if smooth else raw.FPDF_RENDER_NO_SMOOTHIMAGE
        apart = self._annotations in self._textless
        layers = [(self._page, 0), (self._annotations, 0)] if apart else [(self._page, raw.FPDF_ANNOT)]
        matrix = raw.FS_MATRIX(*(step * self._unit for step in to_pixels[:4]), *to_pixels[4:])
        buffer = ctypes.create_string_buffer(width * height)
        bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_Gray, buffer, width)
        try:
            raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, _WHITE)
            clip = raw.FS_RECTF(0, 0, width, height)
            for page, extra in layers:
                raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, flags | extra)
        finally:
            raw.FPDFBitmap_Destroy(bitmap)
        return Bitmap(buffer.raw, width, height)

    def images_decode(self) -> bool:
        """Whether PDFium can decode every image on the page."""
        for image in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            if not (bitmap := raw.FPDFImageObj_GetBitmap(image)):
                return False
            raw.FPDFBitmap_Destroy(bitmap)
        return True

    def text(self, box: tuple[float, float, float, float] | None = None) -> str:
        """The page's text, or that of the characters that touch a box."""
        if box is None:
            return "\n".join(text.get_text_range() for text in self._texts)
        (x0, y0), (x1, y1) = self._page_point(*box[:2]), self._page_point(*box[2:])
        bounds = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        return "\n".join(filter(None, (text.get_text_bounded(*bounds) for text in self._texts)))

    def text_boxes(self) -> tuple[Box, ...]:
        """The box around each stretch of text, as shares of the page's width and height."""
        return tuple(box for text in self._texts for box in self._boxes(text))

    def boxes_of(self, lines: Iterable[str]) -> Iterator[Box | None]:
        """Where these lines of its native text stand. None for one that the page does not draw."""
        chars = [
            (char, text, index)
            for text in self._texts
            for index in range(text.count_chars())
            if not _UNPLACED.match(char := chr(min(raw.FPDFText_GetUnicode(text, index), 0xFFFF)))
        ]
        spelt, end = "".join(char for char, _, _ in chars), 0
        for line in lines:
            letters, boxes = _UNPLACED.sub("", line), []
            if letters and (start := spelt.find(letters, end)) >= 0:
                end = start + len(letters)
                (_, text, first), (_, _, last) = chars[start], chars[end - 1]
                boxes = list(self._boxes(text, first, last - first + 1))
            yield around(boxes) if boxes else None

    def _boxes(self, text: pdfium.PdfTextPage, first: int = 0, count: int = -1) -> Iterator[Box]:
        for index in range(text.count_rects(first, count)):
            left, bottom, right, top = text.get_rect(index)
            (x0, y0), (x1, y1) = self._share_of(left, top), self._share_of(right, bottom)
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def hide_text(self) -> None:
        """Leave the text of the page's content out of what is drawn from now on."""
        self._hide_text_of(self._page)

    def hide_annotation_text(self) -> None:
        """Leave the text of fields, stamps and notes out of what is drawn. Their backgrounds stay."""
        if self._annotations:
            self._hide_text_of(self._annotations)

    def _hide_text_of(self, page: pdfium.PdfPage) -> None:
        """Deactivate a page's text objects, in its forms too, and note them in `_hidden`."""
        if page in self._textless:
            return
        self._textless.append(page)
        objects = [
            raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page))
        ]
        while objects:
            item = objects.pop()
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                raw.FPDFPageObj_SetIsActive(item, False)
                self._hidden.append(item)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                objects += [
                    raw.FPDFFormObj_GetObject(item, index)
                    for index in range(raw.FPDFFormObj_CountObjects(item))
                ]

    def _share_of(self, page_x: float, page_y: float) -> tuple[float, float]:
        x, y = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(self._page, 0, 0, _UNITS, _UNITS, 0, page_x, page_y, x, y)
        return x.value / _UNITS, y.value / _UNITS

    def _page_point(self, x: float, y: float) -> tuple[float, float]:
        """Convert points from the top left of the shown page to the page's own coordinates."""
        width, height = (side * self._unit for side in self._page.get_size())
        page_x, page_y = ctypes.c_double(), ctypes.c_double()
        device = round(x / width * _UNITS), round(y / height * _UNITS)
        raw.FPDF_DeviceToPage(self._page, 0, 0, _UNITS, _UNITS, 0, *device, page_x, page_y)
        return page_x.value, page_y.value
