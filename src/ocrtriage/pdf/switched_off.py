"""PDFium extracts the text of a layer that is switched off, and does not tell. This makes it tell."""

from io import BytesIO
from typing import BinaryIO

MARK_KEY = "OcrtriageSwitchedOff"


def with_layers_marked(file: BinaryIO, password: str | None) -> BytesIO | None:
    """A copy in memory, in which all content that is off is marked with `MARK_KEY`. None if none is off."""
    from pikepdf import Dictionary, Name, PasswordError, Pdf, PdfError, Stream

    from ocrtriage.pdf.layers import Layers
    from ocrtriage.pdf.objects import limit_qpdf

    limit_qpdf()
    try:
        file.seek(0)
        with Pdf.open(file, password=password or "", inherit_page_attributes=False) as pdf:
            if Name.OCProperties not in pdf.Root:
                return None
            layers, found = Layers(pdf), False
            for item in pdf.objects:
                if isinstance(item, Stream) and item.get(Name.Subtype) == Name.Form and not layers.show(item):
                    item.write(b"/OC <</%s 1>> BDC\n%s\nEMC" % (MARK_KEY.encode(), item.read_bytes()))
                    found = True
                is_layer = isinstance(item, Dictionary) and item.get(Name.Type) in (Name.OCG, Name.OCMD)
                if is_layer and not layers.show(Dictionary(OC=item)):
                    item[f"/{MARK_KEY}"], found = 1, True
            if not found:
                return None
            pdf.save(copy := BytesIO(), compress_streams=False, fix_metadata_version=False)
            return copy
    except (PdfError, PasswordError):  # PDFium opens some files that qpdf does not
        return None
