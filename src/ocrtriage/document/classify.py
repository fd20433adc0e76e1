"""From a file's content to its result."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from ocrtriage.document.opening import OpenFile
from ocrtriage.document.unpacking import Inside, list_members, look_inside
from ocrtriage.formats import office
from ocrtriage.formats.content import ReadError
from ocrtriage.formats.file_types import FileKind, RefusalError, not_a_pdf
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import Member, PageResult, Reason, Result, Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import UnpackLimits

if TYPE_CHECKING:
    from ocrtriage.pdf.opening import OpenedPdf

ListInside = Callable[[Inside], tuple[tuple[Member, ...], bool]]


def classify_file(
    file: OpenFile,
    settings: DetectionSettings,
    unpack_limits: UnpackLimits,
    passwords: Sequence[str],
    heartbeat: Callable[[], None],
    *,
    sample: int | None = None,
    byte_budget: int | None = None,
) -> Result:
    """A file's own pages. Members are listed, and have a result only if they hold nothing to classify."""
    content, media_type = file.content, None
    byte_budget = byte_budget or unpack_limits.budget_for(content.size or 0)
    list_inside = partial(
        list_members, unpack_limits=unpack_limits, byte_budget=byte_budget, heartbeat=heartbeat
    )
    try:
        kind, media_type = file.type
        if file.has_pictures:
            result = _classify_pages(file, settings, passwords, sample, list_inside, heartbeat)
        elif kind is FileKind.OTHER:
            result = not_a_pdf(content.head, file.named_pdf)
        else:
            result = _classify_container(content.file, kind, passwords, list_inside, heartbeat)
    except RefusalError as refusal:
        result = refusal.result
    except ReadError as error:
        result = Result(verdict=Verdict.FAILED, error=error.problem)
    return replace(result, sha256=content.sha256, size=content.size, media_type=media_type)


def _classify_pages(
    file: OpenFile,
    settings: DetectionSettings,
    passwords: Sequence[str],
    sample: int | None,
    list_inside: ListInside,
    heartbeat: Callable[[], None],
) -> Result:
    from ocrtriage.detect.classify import classify
    from ocrtriage.formats.attachments import attached_parts

    members: list[Member] = []

    def list_attachments(opened: "OpenedPdf") -> None:
        if parts := attached_parts(opened.pdf, (leaf[0] for leaf in opened.pages if leaf)):
            members.extend(list_inside(Inside(parts))[0])

    pdf = file.as_pdf(heartbeat)
    result = classify(
        pdf,
        settings,
        passwords,
        sample,
        heartbeat=heartbeat,
        while_open=list_attachments,
        small=file.is_small_image,
    )
    return replace(result, members=tuple(members)) if members else result


def _classify_container(
    file: BinaryIO,
    kind: FileKind,
    passwords: Sequence[str],
    list_inside: ListInside,
    heartbeat: Callable[[], None],
) -> Result:
    if kind.needs_tika:
        office.require_tika()
    inside = look_inside(file, kind, passwords, heartbeat)
    members, unlocked = list_inside(inside)
    result = Result(verdict=Verdict.SKIP, members=members, needed_password=unlocked)
    for member in members:
        if member.result and member.result.verdict is Verdict.ENCRYPTED:
            return replace(result, verdict=Verdict.ENCRYPTED, error=member.result.error)
    if kind.needs_tika:
        chars = office.count_characters(file, kind, heartbeat)
    elif inside.text is None:
        return result
    else:
        chars = office.without_blanks(inside.text)
    page = PageResult(1, Reason.TEXT if chars else Reason.BLANK, evidence=Evidence(chars=chars))
    return replace(result, page_count=1, pages=(page,))
