"""Make one searchable copy."""

import math
import secrets
import zlib
from collections.abc import Callable, Sequence
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.results import Reason
from ocrtriage.ocr.native_match import native_glyphs
from ocrtriage.ocr.searchable_pdf.hidden_text import remove_hidden_text, with_resource
from ocrtriage.ocr.searchable_pdf.layer import layer
from ocrtriage.ocr.searchable_pdf.losses import loss
from ocrtriage.ocr.searchable_pdf.modes import Mode, lines_to_add, mode_for
from ocrtriage.pdf.document import MAX_PIXELS, POINTS_PER_INCH, PdfiumDocument
from ocrtriage.pdf.glyphless import GlyphlessFont

_PICTURE_DPI = 300


class CopyRefusedError(OcrtriageError):
    """A copy would be worse than its original."""


def write_copy(
    source: BinaryIO,
    pages: Sequence[tuple[Reason, OcrResult]],
    target: BinaryIO,
    passwords: Sequence[str] = (),
    heartbeat: Callable[[], None] = lambda: None,
) -> None:
    """Write `source` with text on these pages. All else stays as it is, encryption included."""
    with PdfiumDocument(source, passwords) as document, _open(source, document) as pdf:
        modes = [mode_for(reason, read, native_glyphs(document, read.page)) for reason, read in pages]
        if lost := loss(pdf, modes):
            raise CopyRefusedError(lost)
        font, font_object = GlyphlessFont(), pdf.make_indirect(Dictionary())
        name = Name(f"/OCR-{secrets.token_hex(4)}")
        pdf_pages = list(pdf.pages)  # indexing them costs time in proportion to their number
        for mode, (_, ocr_result) in zip(modes, pages, strict=True):
            heartbeat()
            page = pdf_pages[ocr_result.page - 1]
            with document.page(ocr_result.page) as shown:
                box, rotation = pikepdf.Rectangle(*shown.get_bbox()), shown.get_rotation()
            if mode is Mode.REDO:
                remove_hidden_text(pdf, page)
            elif mode is Mode.FORCE:
                _replace_with_picture(pdf, page, box, document, ocr_result.page)
            page.Resources = with_resource(page.resources, Name.Font, name, font_object)
            # In front, where no state that the page's own content leaves behind can move it.
            page.contents_add(layer(lines_to_add(ocr_result, mode), box, rotation, font, name), prepend=True)
        for key, value in font.font(pdf, embedded=True).items():
            font_object[key] = value
        pdf.save(
            target, encryption=pdf.is_encrypted, fix_metadata_version=False, progress=lambda _: heartbeat()
        )


def _open(source: BinaryIO, document: PdfiumDocument) -> pikepdf.Pdf:
    source.seek(0)
    try:
        pdf = pikepdf.open(source, password=document.password or "")
    except (pikepdf.PdfError, pikepdf.PasswordError):
        raise CopyRefusedError("it is too damaged to be rewritten") from None
    if len(pdf.pages) != len(document):
        raise CopyRefusedError("it is damaged, and would lose pages")
    return pdf


def _replace_with_picture(
    pdf: pikepdf.Pdf, page: pikepdf.Page, box: pikepdf.Rectangle, document: PdfiumDocument, number: int
) -> None:
    """Annotations and form fields stay what they are, so they are not in the picture."""
    scale = min(_PICTURE_DPI / POINTS_PER_INCH, math.sqrt(MAX_PIXELS / (box.width * box.height)))
    with document.page(number) as shown:
        upright = -shown.get_rotation() % 360
        picture = (
            shown.render(scale, upright, draw_annots=False, may_draw_forms=False).to_pil().convert("RGB")
        )
    image = pdf.make_stream(
        zlib.compress(picture.tobytes()),
        Subtype=Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=Name.DeviceRGB,
        BitsPerComponent=8,
        Filter=Name.FlateDecode,
    )
    placing = pikepdf.Matrix(box.width, 0, 0, box.height, box.llx, box.lly)
    page.Resources = Dictionary(XObject=Dictionary(Page=image))
    page.Contents = pdf.make_stream(b"q %s cm /Page Do Q" % placing.encode())
