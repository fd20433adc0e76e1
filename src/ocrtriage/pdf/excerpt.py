"""Some of a file's pages as a PDF of their own, to try changes on. It lives in memory only."""

import warnings
from collections.abc import Iterable
from io import BytesIO

import pikepdf
from pikepdf import Dictionary, Name, Page, Pdf, StreamDecodeLevel


def excerpt(pdf: Pdf, pages: Iterable[Page]) -> Pdf:
    """Copy some pages to a new PDF, with the layers and form settings that decide what they show."""
    part = pikepdf.new()
    for page in pages:
        part.pages.append(page)
    for key in (Name.OCProperties, Name.AcroForm):  # they decide what the pages show
        if isinstance(entry := pdf.Root.get(key), Dictionary):
            shown = Dictionary(
                {name: item for name, item in entry.items() if name not in ("/Fields", "/XFA")}
            )
            part.Root[key] = part.copy_foreign(pdf.make_indirect(shown))
    return part


def as_file(pdf: Pdf) -> BytesIO:
    """Save a PDF to memory, quickly: no stream is decoded or compressed."""
    with warnings.catch_warnings(action="ignore", category=pikepdf.PageCopyWarning):  # of its form fields
        pdf.save(
            file := BytesIO(),
            compress_streams=False,
            stream_decode_level=StreamDecodeLevel.none,
            fix_metadata_version=False,
        )
    file.seek(0)
    return file
