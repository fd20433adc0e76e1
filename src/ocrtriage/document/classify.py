"""From a file's content to its result."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from ocrtriage.document.opening import OpenFile
from ocrtriage.document.unpacking import list_members, look_inside, pdf_parts
from ocrtriage.formats.content import ReadError
from ocrtriage.formats.file_types import FileKind, RefusalError
from ocrtriage.formats.inside import UnpackContext
from ocrtriage.formats.parts import damage_refused
from ocrtriage.formats.sniffing import not_a_pdf
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import Member, PageResult, Reason, Result, Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import UnpackLimits

if TYPE_CHECKING:
    from ocrtriage.detect.content.resources import ResourceCache
    from ocrtriage.pdf.opening import OpenedPdf


def classify_file(
    file: OpenFile,
    settings: DetectionSettings,
    unpack_limits: UnpackLimits,
    passwords: Sequence[str],
    heartbeat: Callable[[], None],
    *,
    sample: int | None = None,
    byte_budget: int | None = None,
    with_properties: bool = False,
) -> Result:
    """Classify a file's own pages, and list its members.

    A member has a result only if it holds nothing to classify. `with_properties` spares a later call of
    `file.properties` opening it again.
    """
    content, media_type = file.content, None
    byte_budget = byte_budget or unpack_limits.budget_for(content.size or 0)
    try:
        with ExitStack() as stack:
            context = UnpackContext(stack, passwords, heartbeat, unpack_limits, byte_budget)
            kind, media_type = file.type
            if file.has_pictures:
                result = _classify_pages(file, settings, sample, context, with_properties)
            elif kind is FileKind.OTHER:
                result = not_a_pdf(content.head, file.named_pdf)
            else:
                result = _classify_document(content.file, media_type, context)
    except RefusalError as refusal:
        result = refusal.result
    except ReadError as error:
        result = Result(verdict=Verdict.FAILED, error=error.problem)
    return replace(result, sha256=content.sha256, size=content.size, media_type=media_type)


def _classify_pages(
    file: OpenFile,
    settings: DetectionSettings,
    sample: int | None,
    context: UnpackContext,
    with_properties: bool,
) -> Result:
    """Classify a PDF or an image with the detector, and list what is attached to it."""
    from ocrtriage.detect.classify import classify

    members: list[Member] = []

    def while_open(opened: "OpenedPdf", resources: "ResourceCache") -> None:
        file.has_substitute_font = resources.has_substitute_font
        if file.type.kind is FileKind.PDF and (parts := pdf_parts(file.content.file, opened)):
            members.extend(list_members(parts, context)[0])
        if with_properties and not opened.repaired:
            from ocrtriage.pdf.info import properties_in

            with suppress(Exception):  # they have no say in the verdict
                file.known_properties = properties_in(opened.pdf)

    pdf = file.as_pdf(context.heartbeat)
    result = classify(
        pdf,
        settings,
        context.passwords,
        sample,
        heartbeat=context.heartbeat,
        while_open=while_open,
        small=file.is_small_image,
    )
    return replace(result, members=tuple(members)) if members else result


def _classify_document(file: BinaryIO, media_type: str | None, context: UnpackContext) -> Result:
    """Classify a mail, an archive or an office file. Its own pages are text, and never need OCR."""
    inside = look_inside(file, media_type, context)
    members, unlocked = list_members(inside.parts, context)
    result = Result(verdict=Verdict.SKIP, members=members, needed_password=unlocked)
    for member in members:
        if member.result and member.result.verdict is Verdict.ENCRYPTED:
            return replace(result, verdict=Verdict.ENCRYPTED, error=member.result.error)
    with damage_refused("the file"):
        pages = tuple(
            PageResult(number, Reason.TEXT if chars else Reason.BLANK, evidence=Evidence(chars=chars))
            for number, chars in enumerate(inside.characters(), 1)
        )
    return replace(result, page_count=len(pages), pages=pages)
