"""PDF/A. ocrtriage claims it for a copy only if that has passed pikepdf's validator."""

import re
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from pikepdf import Name, Pdf

from ocrtriage.errors import OcrtriageError
from ocrtriage.pdf.copy_marks import without_marks
from ocrtriage.pdf.objects import read_stream

_FLAVOUR = "2b"
_PDFA, _PDFUA = "http://www.aiim.org/pdfa/ns/id/", "http://www.aiim.org/pdfua/ns/id/"
_FINDINGS_TOLD = 2


class NotPdfaError(OcrtriageError):
    """The message says why not."""


class Claims(NamedTuple):
    """What a file's XMP says that it is."""

    pdfa_part: str | None
    pdfua: bool


def claims_of(pdf: Pdf) -> Claims:
    """Read which PDF/A part, and whether PDF/UA, the file's XMP claims."""
    written = read_stream(pdf.Root.get(Name.Metadata))[0].replace(b"\0", b"")  # it may be UTF-16
    part = pdf.open_metadata().get(f"{{{_PDFA}}}part") if _PDFA.encode() in written else None
    return Claims(str(part).strip() if part else None, _PDFUA.encode() in written)


def save_as_pdfa(pdf: Pdf, target: BinaryIO, heartbeat: Callable[[], None]) -> list[str]:
    """Write the file anew as PDF/A, and return what that lost.

    If it raises, `pdf` and `target` are spoilt.
    """
    from pikepdf import pdfa

    if pdf.is_encrypted:
        raise NotPdfaError("it is encrypted, which PDF/A forbids")
    has_intent = Name.OutputIntents in pdf.Root
    done = pdfa.prepare(pdf, _FLAVOUR, output_intent=None if has_intent else "sRGB")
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
        pdf.save(target, **pdfa.resolve_save_kwargs(_FLAVOUR, progress=lambda _: heartbeat()))
        target.seek(0)

    with without_marks(pdf):  # PDF/A allows private keys, but the validator passes none that it does not know
        save()
    report = pdfa.validate_written(target, _FLAVOUR)
    if not report.passed:
        messages = dict.fromkeys(finding.message for finding in report.violations or report.findings)
        told = re.sub(r"\s+", " ", "; ".join(list(messages)[:_FINDINGS_TOLD]))
        raise NotPdfaError(told if report.violations else f"it has what cannot be checked: {told}")
    save()
    if done.xmp_unreadable:
        return ["its XMP metadata"]
    return [f"the metadata {', '.join(sorted(done.xmp_dropped))}"] if done.xmp_dropped else []
