"""Make one searchable copy: its original's bytes, and an incremental update."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import pikepdf
from msgspec.structs import replace

from ocrtriage.errors import OcrtriageError
from ocrtriage.hashing import sha256_of
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.results import Reason
from ocrtriage.ocr.recognise import SOUND_TEXT
from ocrtriage.ocr.searchable_pdf.checks import draws_the_same, gives_words
from ocrtriage.ocr.searchable_pdf.editing import Editor
from ocrtriage.ocr.searchable_pdf.pdfa import NotPdfaError, claims_of, save_as_pdfa
from ocrtriage.ocr.searchable_pdf.signatures import is_signed
from ocrtriage.ocr.searchable_pdf.text_removal import LayerLines
from ocrtriage.ocr.visibility import without_covered_words
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.incremental import DAMAGED, CannotAppendError, Update, obstacle_to_appending
from ocrtriage.pdf.seal import Seal


class CopyRefusedError(OcrtriageError):
    """A copy would be worse than its original."""


class Written(NamedTuple):
    not_pdfa: str | None = None
    """Why the copy is not PDF/A, if that was asked for."""
    loss: str | None = None
    """What it lacks of its original, if it had to be written anew."""


def write_copy(
    source: BinaryIO,
    sha256: str,
    pages: Sequence[tuple[Reason, OcrResult]],
    target: BinaryIO,
    passwords: Sequence[str] = (),
    heartbeat: Callable[[], None] = lambda: None,
    *,
    pdfa: bool = False,
    of_image: bool = False,
) -> Written:
    """Write `source` with text on these pages. All else stays as it is, encryption included.

    `sha256` is the original's. With `of_image`, that is an image, and `source` was made from it.
    """
    with PdfiumDocument(source, passwords) as original:
        visible = []
        for reason, read in pages:  # an earlier version may have read it, which took covered words too
            heartbeat()
            lines = without_covered_words(
                original, read.page, read.lines, read_without_text=reason in SOUND_TEXT
            )
            visible.append((reason, replace(read, lines=tuple(lines))))
        seal = Seal(0 if of_image else source.seek(0, io.SEEK_END), sha256)
        copy = _Copy(source, seal, Editor(original, sha256, visible, heartbeat), target)
        written = copy.write(pdfa=pdfa)
        if faults := copy.faults():  # some fonts choose their glyphs by their map
            copy.editor.only_added_to = set(faults)
            written = copy.write(pdfa=pdfa)
            faults = copy.faults()
    if faults:
        raise CopyRefusedError(next(f"page {number} would {fault}" for number, fault in faults.items()))
    return written


@dataclass
class _Copy:
    source: BinaryIO
    seal: Seal
    editor: Editor
    target: BinaryIO
    layers: dict[int, LayerLines] = field(default_factory=dict)
    """By page, as they were last written."""

    def write(self, *, pdfa: bool) -> Written:
        """Write the copy: as PDF/A if that is asked for and possible, or else as an incremental update."""
        try:
            converted = self._convert() if pdfa else None
        except NotPdfaError as error:
            return Written(str(error), self._append())
        return converted or Written(loss=self._append())

    def faults(self) -> dict[int, str]:
        """Check the written copy, and map each page that looks different or lacks its words to its fault."""
        found = dict.fromkeys(self._drawn_otherwise(self.layers), "look different")
        with self._written() as copy:
            for _, read in self.editor.readings:
                self.editor.heartbeat()
                if read.page not in found and not gives_words(copy, read, self.layers[read.page].lines):
                    found[read.page] = "not give its words"
        return found

    def _convert(self) -> Written | None:
        """Write the copy as PDF/A. None if the original claims a level of its own, which an update keeps."""
        with self._open() as pdf:
            if claims_of(pdf).pdfa_part:
                return None
            obstacle = obstacle_to_appending(pdf, self.source)
            self._edit(pdf)
            lost = [
                *self._lost_in_rewriting(pdf, obstacle),
                *save_as_pdfa(pdf, self.target, self.editor.heartbeat),
            ]
        if unlike := self._drawn_otherwise(range(1, len(self.editor.original) + 1)):
            raise NotPdfaError(f"page {unlike[0]} would look different")
        return Written(loss=f"as PDF/A, it lacks {' and '.join(lost)}" if lost else None)

    def _append(self) -> str | None:
        """Write the original and an update, or else write the file anew and return what that loses."""
        with self._open() as pdf:
            try:
                update = Update(pdf, self.source)
            except CannotAppendError as error:
                self._edit(pdf)
                pdf.save(
                    self._emptied_target(),
                    encryption=pdf.is_encrypted,
                    fix_metadata_version=False,
                    progress=lambda _: self.editor.heartbeat(),
                )
                return f"{error}, so its copy lacks {' and '.join(self._lost_in_rewriting(pdf, str(error)))}"
            self._edit(pdf)
            update.write(self._emptied_target(), self._seal_line)
        return None

    def _seal_line(self, before: bytes, after: bytes) -> bytes:
        """Make the seal's line. `before` and `after` are the update's bytes around it, which it hashes."""
        size = self.source.seek(0, io.SEEK_END)
        return self.seal.line(sha256_of(self.source, self.seal.original_size, size, before + after))

    def _lost_in_rewriting(self, pdf: pikepdf.Pdf, obstacle: str | None) -> list[str]:
        """Phrases for what a full rewrite loses. `obstacle` is why nothing can be appended, if so."""
        lost = [] if obstacle is None else ["whatever cannot be read" if obstacle == DAMAGED else "that data"]
        # A linearized file has two sections from the start.
        return lost + ["its earlier revisions"] * (pikepdf.Name.Prev in pdf.trailer and not pdf.is_linearized)

    def _edit(self, pdf: pikepdf.Pdf) -> None:
        """Apply the edits and keep their `layers`. Raises CopyRefusedError for a signed or damaged file."""
        if len(pdf.pages) != len(self.editor.original):
            raise CopyRefusedError("it is damaged, and would lose pages")
        if is_signed(pdf):
            raise CopyRefusedError("it would lose its digital signature")
        self.layers = self.editor.edit(pdf)

    def _drawn_otherwise(self, numbers: Iterable[int]) -> list[int]:
        """Those of these pages that render differently in the copy."""
        unlike = []
        # The editor's document has had its form fields drawn anew.
        with self._written() as copy, PdfiumDocument(self.source, [copy.password or ""]) as original:
            for number in numbers:
                self.editor.heartbeat()
                if not draws_the_same(original, copy, number):
                    unlike.append(number)
        return unlike

    def _written(self) -> PdfiumDocument:
        """Open the copy as it was last written. Raises CopyRefusedError if that fails."""
        self.target.flush()
        try:
            return PdfiumDocument(self.target, [self.editor.original.password or ""])
        except UnreadableError:
            raise CopyRefusedError("it is too damaged to be rewritten") from None

    def _emptied_target(self) -> BinaryIO:
        self.target.seek(0)
        self.target.truncate()
        return self.target

    def _open(self) -> pikepdf.Pdf:
        self.source.seek(0)
        try:
            return pikepdf.open(self.source, password=self.editor.original.password or "")
        except (pikepdf.PdfError, pikepdf.PasswordError):
            raise CopyRefusedError("it is too damaged to be rewritten") from None
