"""A PDF's document information dictionary."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO

import pikepdf
from pikepdf.models.metadata import decode_pdf_date

from ocrtriage.model.pdf_info import PdfInfo
from ocrtriage.model.properties import Properties
from ocrtriage.pdf.objects import open_objects

_KEYS = {name: name.title().replace("_", "") for name in PdfInfo.__struct_fields__}
_MARKS = ((b"\xfe\xff", "utf-16"), (b"\xff\xfe", "utf-16"), (b"\xef\xbb\xbf", "utf-8-sig"))


def read_info(file: BinaryIO, passwords: Sequence[str]) -> PdfInfo:
    """Read the document information dictionary with qpdf, or with PDFium if qpdf cannot open the file."""
    with suppress(pikepdf.PdfError, RuntimeError, ValueError):
        if unlocked := open_objects(file, passwords):
            with unlocked[0] as pdf:
                return _info_in(pdf)
    return _as_pdfium_reads(file, passwords)


def _info_in(pdf: pikepdf.Pdf) -> PdfInfo:
    info = pdf.trailer.get("/Info")
    if not isinstance(info, pikepdf.Dictionary):
        return PdfInfo()
    return PdfInfo(**{name: _text(info.get(f"/{key}")) for name, key in _KEYS.items()})


def read_properties(file: BinaryIO, passwords: Sequence[str]) -> Properties:
    with suppress(pikepdf.PdfError, RuntimeError, ValueError):
        if unlocked := open_objects(file, passwords):
            with unlocked[0] as pdf:
                return properties_in(pdf)
    return _title_and_date(_as_pdfium_reads(file, passwords))


def properties_in(pdf: pikepdf.Pdf) -> Properties:
    """The title and date from the information dictionary, or else from XMP, where alone PDF 2.0 has them."""
    stated = _title_and_date(_info_in(pdf))
    title, date = stated.title, stated.date
    if not (title and date):
        with suppress(pikepdf.PdfError, RuntimeError, ValueError, SyntaxError, TypeError):
            if "/Metadata" in pdf.Root:
                xmp = pdf.open_metadata(strict=True)
                title = title or " ".join(str(xmp.get("dc:title") or "").split()) or None
                date = date or datetime.fromisoformat(xmp.get("xmp:CreateDate") or "").isoformat()
    return Properties(title=title, date=date)


def _title_and_date(info: PdfInfo) -> Properties:
    date = next(filter(None, map(iso_date, (info.creation_date, info.mod_date))), None)
    return Properties(title=" ".join((info.title or "").split()) or None, date=date)


def iso_date(stated: str | None) -> str | None:
    with suppress(ValueError):
        return decode_pdf_date(stated).isoformat() if stated else None
    return None


def _text(value: object) -> str | None:
    """Decode a PDF text string by its byte order mark, or as PDFDocEncoding. None for any other object."""
    if not isinstance(value, pikepdf.String):
        return None
    raw = bytes(value)
    encoding = next((encoding for mark, encoding in _MARKS if raw.startswith(mark)), "pdfdoc")
    return raw.decode(encoding, "replace").rstrip("\0")  # some writers store a C string whole


def _as_pdfium_reads(file: BinaryIO, passwords: Sequence[str]) -> PdfInfo:
    """Read the information with PDFium, which opens more files but takes an empty entry for a missing one."""
    from ocrtriage.pdf.document import PdfiumDocument

    with PdfiumDocument(file, passwords) as document, document.page(1) as page:
        return PdfInfo(**{name: page.pdf.get_metadata_value(key) or None for name, key in _KEYS.items()})
