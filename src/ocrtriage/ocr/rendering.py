"""Draw a page with as many dots as it has to give. Its size in points may mean nothing."""

import ctypes
import math

import pypdfium2 as pdfium
from PIL.Image import Image

from ocrtriage.pdf.document import MAX_PIXELS, POINTS_PER_INCH, PdfiumDocument

_SHORTEST_PAGE, _LONGEST_PAGE = 200, 1300  # points. Other sizes come of wrong units as often as not.
_USUAL_PAGE = 842
_PICTURE_SHARE, _SCAN_SHARE = 0.02, 0.5
_PICTURE_GLYPH = 0.1  # of the page's side
_LEAST_SIDE = 1600  # pixels: text may be drawn over a coarse picture


def render(
    document: PdfiumDocument, number: int, dpi: float, *, text: bool = True, colour: bool = False
) -> Image:
    """Render a page, and set `info["dpi"]`. A scan gets its own resolution, up to `dpi`.

    It is grey, unless `colour` is asked for and one of its pictures may have any.
    """
    with document.shown_page(number) as page:
        width, height = page.get_size()
        scale = min(_scale(page, dpi), math.sqrt(MAX_PIXELS / (width * height)))
        if not text:
            hide_text(page)
        colour = colour and _has_colour(page)
        # Just under, or the size is rounded up and every pixel of a scan is resampled.
        bitmap = page.render(scale * (1 - 1e-6), grayscale=not colour, rev_byteorder=colour)
        image: Image = bitmap.to_pil().convert("RGB" if colour else "L")
    image.info["dpi"] = (scale * POINTS_PER_INCH,) * 2
    return image


def _has_colour(page: pdfium.PdfPage) -> bool:
    facts = pdfium.raw.FPDF_IMAGEOBJ_METADATA()
    pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    return any(
        pdfium.raw.FPDFImageObj_GetImageMetadata(each, page, facts) and facts.bits_per_pixel > 8
        for each in pictures
    )


def hide_text(page: pdfium.PdfPage) -> bool:
    """Leave the page's text out of what is drawn. Returns whether it has any."""
    side, objects = min(page.get_size()), list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]))
    for item in objects:
        pdfium.raw.FPDFPageObj_SetIsActive(item, _is_picture(item, side))
    return bool(objects)


def _is_picture(text: pdfium.PdfObject, page_side: float) -> bool:
    """Whether a text object is large and in a Type 3 font, whose glyph may draw a whole scan."""
    # Only such a font has neither a program nor a substitute.
    left, bottom, right, top = text.get_bounds()
    if min(right - left, top - bottom) < _PICTURE_GLYPH * page_side:
        return False
    font, size = pdfium.raw.FPDFTextObj_GetFont(text), ctypes.c_size_t()
    pdfium.raw.FPDFFont_GetFontData(font, None, 0, size)
    return not size.value


def _scale(page: pdfium.PdfPage, dpi: float) -> float:
    """Choose the pixels a point to render at: `dpi`, adjusted for a scan's resolution and odd page sizes."""
    width, height = page.get_size()
    side, asked = max(width, height), dpi / POINTS_PER_INCH
    covered = finest = 0.0
    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, form = picture.get_matrix(), picture.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across * down >= _PICTURE_SHARE * width * height:
            columns, rows = picture.get_px_size()
            covered += across * down
            finest = max(finest, columns / across, rows / down)
    most = asked * _USUAL_PAGE / side if side < _SHORTEST_PAGE else asked
    if covered >= _SCAN_SHARE * width * height:
        coarse = finest * side < _LEAST_SIDE / 3
        return min(most, _LEAST_SIDE / side if coarse else finest)
    return most if side <= _LONGEST_PAGE else min(most, max(finest, most * _LONGEST_PAGE / side, 2))
