"""Make one searchable copy."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.ocr import Line, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.ocr.font_repair.font_objects import apply_maps
from ocrtriage.ocr.native_match import mark_native_matches, native_glyphs
from ocrtriage.ocr.searchable_pdf.checks import draws_the_same, gives_words
from ocrtriage.ocr.searchable_pdf.layer import layer
from ocrtriage.ocr.searchable_pdf.pdfa import (
    PDFA_2B,
    NotPdfaError,
    claimed_flavour,
    drop_claims,
    save_as_pdfa,
)
from ocrtriage.ocr.searchable_pdf.signatures import is_signed
from ocrtriage.ocr.searchable_pdf.silencing import BlankedFonts, new_words, silence_wrong_text
from ocrtriage.pdf.copy_marks import mark_copy, mark_layer
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.glyphless import GlyphlessFont
from ocrtriage.pdf.shown_text import with_resource
from ocrtriage.pdf.text_flow import has_false_breaks, set_across


class CopyRefusedError(OcrtriageError):
    """A copy would be worse than its original."""


def write_copy(
    source: BinaryIO,
    sha256: str,
    pages: Sequence[tuple[Reason, OcrResult]],
    target: BinaryIO,
    passwords: Sequence[str] = (),
    heartbeat: Callable[[], None] = lambda: None,
    *,
    pdfa: bool = False,
) -> str | None:
    """Write `source` with text on these pages. All else stays as it is, encryption included.

    `sha256` is the original's. With `pdfa`, gives the reason if the copy could not be PDF/A.
    """
    with PdfiumDocument(source, passwords) as original:
        copy = _Copy(source, original, sha256, pages, target, heartbeat)
        why_not = copy.write(pdfa=pdfa)
        faults = copy.faults()
        if faults:  # some fonts choose their glyphs by their map
            copy.only_added_to = set(faults)
            why_not = copy.write(pdfa=pdfa)
            faults = copy.faults()
    if faults:
        raise CopyRefusedError(next(f"page {number} would {fault}" for number, fault in faults.items()))
    return why_not if pdfa else None


@dataclass
class _Copy:
    source: BinaryIO
    original: PdfiumDocument
    sha256: str
    pages: Sequence[tuple[Reason, OcrResult]]
    target: BinaryIO
    heartbeat: Callable[[], None]
    only_added_to: set[int] | None = None
    """Pages that keep their wrong text. If there are any, no font gets a new map, since pages share them."""
    layers: dict[int, list[Line]] = field(default_factory=dict)
    """By page, as they were last written."""

    def write(self, *, pdfa: bool) -> str | None:
        """A copy stays PDF/A, as its original is, if it can. Gives the reason if it cannot."""
        with self._open() as pdf:
            flavour = PDFA_2B if pdfa else claimed_flavour(pdf)
            if flavour is None:
                self._save_plainly(pdf)
                return None
            drop_claims(pdf, pdfa=False, pdfua=self._edit(pdf))
            try:
                save_as_pdfa(pdf, self.target, flavour, self.heartbeat)
            except NotPdfaError as error:
                why_not = str(error)
            else:
                if not (unlike := self._drawn_otherwise(range(1, len(self.original) + 1))):
                    return None
                why_not = f"page {unlike[0]} would look different"
        with self._open() as pdf:
            self._save_plainly(pdf)
        return why_not

    def faults(self) -> dict[int, str]:
        numbers = [read.page for _, read in self.pages]
        found = dict.fromkeys(self._drawn_otherwise(numbers), "look different")
        with self._written() as copy:
            for _, read in self.pages:
                self.heartbeat()
                if read.page not in found and not gives_words(copy, read, self.layers[read.page]):
                    found[read.page] = "not give its words"
        return found

    def _drawn_otherwise(self, numbers: Sequence[int]) -> list[int]:
        unlike = []
        with self._written() as copy:
            for number in numbers:
                self.heartbeat()
                if not draws_the_same(self.original, copy, number):
                    unlike.append(number)
        return unlike

    def _written(self) -> PdfiumDocument:
        self.target.flush()
        try:
            return PdfiumDocument(self.target, [self.original.password or ""])
        except UnreadableError:
            raise CopyRefusedError("it is too damaged to be rewritten") from None

    def _emptied_target(self) -> BinaryIO:
        self.target.seek(0)
        self.target.truncate()
        return self.target

    def _save_plainly(self, pdf: pikepdf.Pdf) -> None:
        drop_claims(pdf, pdfa=True, pdfua=self._edit(pdf))
        pdf.save(
            self._emptied_target(),
            encryption=pdf.is_encrypted,
            fix_metadata_version=False,
            progress=lambda _: self.heartbeat(),
        )

    def _open(self) -> pikepdf.Pdf:
        self.source.seek(0)
        try:
            pdf = pikepdf.open(self.source, password=self.original.password or "")
        except (pikepdf.PdfError, pikepdf.PasswordError):
            raise CopyRefusedError("it is too damaged to be rewritten") from None
        if len(pdf.pages) != len(self.original):
            raise CopyRefusedError("it is damaged, and would lose pages")
        if is_signed(pdf):
            raise CopyRefusedError("it would lose its digital signature")
        return pdf

    def _edit(self, pdf: pikepdf.Pdf) -> bool:
        """Whether any page got a layer."""
        pages = list(pdf.pages)  # indexing them costs time in proportion to their number
        if not self.only_added_to:
            mapped = [read for _, read in self.pages if read.font_maps]
            apply_maps(pdf, (pages[r.page - 1] for r in mapped), (m for r in mapped for m in r.font_maps))
        font, font_object, blanked = GlyphlessFont(), pdf.make_indirect(Dictionary()), BlankedFonts(pdf)
        name = Name(f"/OCR-{secrets.token_hex(4)}")
        for reason, read in self.pages:
            self.heartbeat()
            page = pages[read.page - 1]
            lines = self.layers[read.page] = self._lines(pdf, page, reason, read, blanked)
            verified = read.outcome is OcrStatus.VERIFIED
            if lines or not verified:
                mark_layer(page.obj, verified=verified)
            if lines:
                with self.original.page(read.page) as shown:
                    box, rotation = pikepdf.Rectangle(*shown.get_bbox()), shown.get_rotation()
                page.Resources = with_resource(page.resources, Name.Font, name, font_object)
                # In front, where no state that the page's own content leaves behind can move it.
                page.contents_add(layer(lines, box, rotation, font, name), prepend=True)
        set_across(pdf, [pages[r.page - 1] for _, r in self.pages if has_false_breaks(self.original, r.page)])
        blanked.finish()
        for key, value in font.font(pdf, embedded=True).items():
            font_object[key] = value
        mark_copy(pdf, self.sha256)
        return any(self.layers.values())

    def _lines(
        self, pdf: pikepdf.Pdf, page: pikepdf.Page, reason: Reason, read: OcrResult, blanked: BlankedFonts
    ) -> list[Line]:
        if self.only_added_to and (read.font_maps or read.page in self.only_added_to):
            return new_words(mark_native_matches(read.lines, native_glyphs(self.original, read.page)))
        return silence_wrong_text(pdf, page, self.original, reason, read, blanked)
