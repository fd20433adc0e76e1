"""PDF/A. A copy claims it only if it has passed pikepdf's validator."""

import re
from collections.abc import Callable
from typing import BinaryIO

from pikepdf import Name, Pdf

from ocrtriage.errors import OcrtriageError
from ocrtriage.pdf.copy_marks import without_marks
from ocrtriage.pdf.objects import read_stream

PDFA_2B = "2b"
_PDFA, _PDFUA = "http://www.aiim.org/pdfa/ns/id/", "http://www.aiim.org/pdfua/ns/id/"
_FINDINGS_TOLD = 2


class NotPdfaError(OcrtriageError):
    """The message says why not."""


def claimed_flavour(pdf: Pdf) -> str | None:
    """Level B of the part that the file claims: no other level can be checked."""
    if _PDFA.encode() not in _metadata(pdf):
        return None
    part = pdf.open_metadata().get(f"{{{_PDFA}}}part")
    return f"{part}b" if part in ("1", "2", "3") else None


def drop_claims(pdf: Pdf, *, pdfa: bool, pdfua: bool) -> None:
    """A text layer has no tags, which PDF/UA asks of all text."""
    written = _metadata(pdf)
    spaces = [space for space, drop in ((_PDFA, pdfa), (_PDFUA, pdfua)) if drop and space.encode() in written]
    if spaces:
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            for key in [key for key in metadata if key.startswith(tuple(f"{{{space}}}" for space in spaces))]:
                del metadata[key]


def save_as_pdfa(pdf: Pdf, target: BinaryIO, flavour: str, heartbeat: Callable[[], None]) -> None:
    """If it raises, both `pdf` and `target` are spoilt."""
    from pikepdf import pdfa

    if pdf.is_encrypted:
        raise NotPdfaError("it is encrypted, which PDF/A forbids")
    has_intent = Name.OutputIntents in pdf.Root
    done = pdfa.prepare(pdf, flavour, output_intent=None if has_intent else "sRGB")
    for changed, what in (
        (done.annotations_removed, "its hidden annotations"),
        (done.document_javascript_removed, "its scripts"),
        (done.alternate_presentations_removed, "its slide shows"),
        (done.interpolation_removed, "the smoothing of its images"),
    ):
        if changed:
            raise NotPdfaError(f"it would lose {what}")

    def save() -> None:
        target.seek(0)
        target.truncate()
        pdf.save(target, **pdfa.resolve_save_kwargs(flavour, progress=lambda _: heartbeat()))
        target.seek(0)

    with without_marks(pdf):  # PDF/A allows private keys, but the validator passes none that it does not know
        save()
    report = pdfa.validate_written(target, flavour)
    if not report.passed:
        messages = dict.fromkeys(finding.message for finding in report.violations or report.findings)
        told = re.sub(r"\s+", " ", "; ".join(list(messages)[:_FINDINGS_TOLD]))
        raise NotPdfaError(told if report.violations else f"it has what cannot be checked: {told}")
    save()


def _metadata(pdf: Pdf) -> bytes:
    return read_stream(pdf.Root.get(Name.Metadata))[0].replace(b"\0", b"")  # it may be UTF-16
