"""What a PDF says of itself."""

from msgspec import Struct


class PdfInfo(Struct, frozen=True, kw_only=True):
    """The document information dictionary. Dates are left in PDF form."""

    title: str | None = None
    author: str | None = None
    subject: str | None = None
    keywords: str | None = None
    creator: str | None = None
    producer: str | None = None
    creation_date: str | None = None
    mod_date: str | None = None
