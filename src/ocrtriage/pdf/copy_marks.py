"""The marks that a searchable copy carries: who made it and from what, and how far to trust each page."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pikepdf import Dictionary, Name, Object, Pdf

from ocrtriage.version import __version__

BLANKED_FONT = "/OCRTriageBlanked"
"""In a font that draws as its original does, and extracts as spaces: the page's text layer has its words."""
_VERSION, _ORIGINAL = "/OCRTriageVersion", "/OCRTriageOriginalSHA256"
_OWNER = "/OCRTriage"


def mark_copy(pdf: Pdf, original_sha256: str) -> None:
    """Note ocrtriage's version and the original's hash in the document information."""
    if not isinstance(pdf.trailer.get(Name.Info), Dictionary):
        pdf.trailer.Info = pdf.make_indirect(Dictionary())
    pdf.trailer.Info[_VERSION], pdf.trailer.Info[_ORIGINAL] = __version__, original_sha256


def mark_layer(page: Object, *, verified: bool) -> None:
    """Note in a page's /PieceInfo that it has our text layer, and whether that is verified."""
    now = datetime.now(UTC).strftime("D:%Y%m%d%H%M%SZ")
    others = page.get(Name.PieceInfo)
    page.PieceInfo = others.copy() if isinstance(others, Dictionary) else Dictionary()
    page.PieceInfo[_OWNER] = Dictionary(LastModified=now, Private=Dictionary(Verified=verified))
    page.LastModified = now


@contextmanager
def without_marks(pdf: Pdf) -> Iterator[None]:
    """Take our marks off pages and fonts for the block. A page that also has another program's keeps all."""
    dictionaries = [item for item in pdf.objects if isinstance(item, Dictionary)]
    marks = [(item, key, item[key]) for item in dictionaries for key in _keys_of_marks(item)]
    for item, key, _ in marks:
        del item[key]
    try:
        yield
    finally:
        for item, key, mark in marks:
            item[key] = mark


def _keys_of_marks(item: Dictionary) -> Iterator[str]:
    if BLANKED_FONT in item:
        yield BLANKED_FONT
    if isinstance(pieces := item.get(Name.PieceInfo), Dictionary) and pieces.keys() == {_OWNER}:
        yield "/PieceInfo"


def has_unverified_layer(page: Object, hidden_characters: int) -> bool:
    """Whether our mark on the page says that its layer is unverified, or the layer has since been removed."""
    mark: Object | None = page
    for key in ("/PieceInfo", _OWNER, "/Private"):
        mark = mark.get(key) if isinstance(mark, Dictionary) else None
    return isinstance(mark, Dictionary) and not (mark.get_bool("/Verified", False) and hidden_characters)
