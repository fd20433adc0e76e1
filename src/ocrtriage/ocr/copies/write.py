"""Make one searchable copy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import pikepdf

from ocrtriage.errors import OcrtriageError
from ocrtriage.ocr.copies.layers import PageEdit, add_layers
from ocrtriage.ocr.copies.losses import loss
from ocrtriage.ocr.copies.modes import Mode, lines_to_add, mode_for
from ocrtriage.ocr.twins import own_glyphs
from ocrtriage.pdf.document import Document
from ocrtriage.recognition import Recognition
from ocrtriage.results import Reason

# OCRmyPDF keeps a picture of every page on disk until it ends.
_PAGES_AT_ONCE = 100


class RefusedError(OcrtriageError):
    """A copy would be worse than its original."""


def write_copy(
    source: BinaryIO,
    pages: Iterable[tuple[Reason, Recognition]],
    target: BinaryIO,
    scratch: Path,
    passwords: Sequence[str] = (),
    on_page: Callable[[], None] = lambda: None,
) -> None:
    """Write `source` with text on these pages. All else stays as it is, encryption included."""
    with ExitStack() as stack:
        document = stack.enter_context(Document(source, passwords))
        pdf = stack.enter_context(_open(source, document))
        edits = _edits(document, pdf, pages)
        if lost := loss(pdf, edits.keys()):
            raise RefusedError(lost)
        for mode, group in edits.items():
            for start in range(0, len(group), _PAGES_AT_ONCE):
                add_layers(pdf, group[start : start + _PAGES_AT_ONCE], mode, scratch, stack, on_page)
        pdf.save(
            target, encryption=pdf.is_encrypted, fix_metadata_version=False, progress=lambda _: on_page()
        )


def _open(source: BinaryIO, document: Document) -> pikepdf.Pdf:
    source.seek(0)
    try:
        pdf = pikepdf.open(source, password=document.password or "")
    except (pikepdf.PdfError, pikepdf.PasswordError):
        raise RefusedError("it is too damaged to be rewritten") from None
    if len(pdf.pages) != len(document):
        raise RefusedError("it is damaged, and would lose pages")
    return pdf


def _edits(
    document: Document, pdf: pikepdf.Pdf, pages: Iterable[tuple[Reason, Recognition]]
) -> dict[Mode, list[PageEdit]]:
    edits = defaultdict(list)
    pdf_pages = list(pdf.pages)  # indexing them costs time in proportion to their number
    for reason, recognition in pages:
        number = recognition.page
        mode = mode_for(reason, recognition, own_glyphs(document, number))
        with document.page(number) as shown:
            box, rotation = pikepdf.Rectangle(*shown.get_bbox()), shown.get_rotation()
        edits[mode].append(PageEdit(pdf_pages[number - 1], box, rotation, lines_to_add(recognition, mode)))
    return edits
