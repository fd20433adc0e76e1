"""From a file's content to its result."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from ocrtriage.document.unpacking import Inside, Unpacker, list_members, look_inside, type_of
from ocrtriage.formats import office
from ocrtriage.formats.file_types import FileKind, RefusalError, is_named_pdf, not_a_pdf
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import Member, PageResult, Reason, Result, Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import Standing, UnpackLimits, share_of, with_members
from ocrtriage.sources.content import Content, ReadError

if TYPE_CHECKING:
    from ocrtriage.pdf.opening import OpenedPdf

Names = tuple[bytes, ...]


@dataclass(frozen=True)
class Judge:
    """Works in this process."""

    settings: DetectionSettings
    unpack_limits: UnpackLimits = field(default_factory=UnpackLimits)
    passwords: Sequence[str] = ()
    sample: int | None = None
    heartbeat: Callable[[], None] = lambda: None

    def whole(self, content: Content, named_pdf: bool) -> Result:
        """With every member classified, and a verdict that takes them in."""
        result = self.alone(content, named_pdf)
        if not result.members:
            return result
        with closing(Unpacker(content.file, self.passwords)) as unpacker:

            def judge_member(names: Names, _: Member, byte_budget: int) -> Result:
                try:
                    member = unpacker.content(names, self.heartbeat)
                except ReadError as error:
                    return Result(verdict=Verdict.FAILED, error=error.problem)
                with member.file:
                    return self.alone(member, is_named_pdf(names[-1]), byte_budget)

            return completed(result, judge_member, self.unpack_limits)

    def alone(self, content: Content, named_pdf: bool, byte_budget: int | None = None) -> Result:
        """Its own pages. Members are listed, and have a result only if they hold nothing to classify."""
        media_type = None
        try:
            kind, media_type = type_of(content.file, named_pdf, content.head)
            byte_budget = byte_budget or self.unpack_limits.budget_for(content.size or 0)
            if kind is FileKind.PDF:
                result = self._pdf(content.file, byte_budget)
            elif kind is FileKind.IMAGE:
                result = self._image(content.file)
            elif kind is FileKind.OTHER:
                result = not_a_pdf(content.head, named_pdf)
            else:
                result = self._container(content.file, kind, byte_budget)
        except RefusalError as refusal:
            result = refusal.result
        except ReadError as error:
            result = Result(verdict=Verdict.FAILED, error=error.problem)
        return replace(result, sha256=content.sha256, size=content.size, media_type=media_type)

    def _pdf(self, file: BinaryIO, byte_budget: int) -> Result:
        from ocrtriage.detect.classify import classify
        from ocrtriage.formats.attachments import attached_parts

        members: list[Member] = []

        def list_attachments(opened: "OpenedPdf") -> None:
            if parts := attached_parts(opened.pdf, (leaf[0] for leaf in opened.pages if leaf)):
                members.extend(
                    list_members(Inside(parts), self.unpack_limits, byte_budget, self.heartbeat)[0]
                )

        result = classify(
            file,
            self.settings,
            self.passwords,
            self.sample,
            heartbeat=self.heartbeat,
            while_open=list_attachments,
        )
        return replace(result, members=tuple(members)) if members else result

    def _image(self, file: BinaryIO) -> Result:
        from ocrtriage.detect.classify import classify
        from ocrtriage.formats.images.wrapping import wrap_image

        pdf, small = wrap_image(file, self.heartbeat)
        with pdf:
            return classify(pdf, self.settings, (), self.sample, heartbeat=self.heartbeat, small=small)

    def _container(self, file: BinaryIO, kind: FileKind, byte_budget: int) -> Result:
        if kind.needs_tika:
            office.require_tika()
        inside = look_inside(file, kind, self.passwords, self.heartbeat)
        members, unlocked = list_members(inside, self.unpack_limits, byte_budget, self.heartbeat)
        result = Result(verdict=Verdict.SKIP, members=members, needed_password=unlocked)
        for member in members:
            if member.result and member.result.verdict is Verdict.ENCRYPTED:
                return replace(result, verdict=Verdict.ENCRYPTED, error=member.result.error)
        if kind.needs_tika:
            chars = office.count_characters(file, kind, self.heartbeat)
        elif inside.text is None:
            return result
        else:
            chars = office.without_blanks(inside.text)
        page = PageResult(1, Reason.TEXT if chars else Reason.BLANK, evidence=Evidence(chars=chars))
        return replace(result, page_count=1, pages=(page,))


def completed(
    outermost: Result, judge_member: Callable[[Names, Member, int], Result], unpack_limits: UnpackLimits
) -> Result:
    """The result with its members' at every depth. `judge_member` is told each one's byte budget."""
    count = 0

    def complete(result: Result, names: Names, byte_budget: int) -> tuple[Result, Standing]:
        nonlocal count
        refusal = unpack_limits.refusal(len(names), count + len(result.members), outermost.size)
        if result.members and refusal:
            result = replace(refusal, sha256=result.sha256, size=result.size, media_type=result.media_type)
        count += len(result.members)
        all_sizes = sum(member.size or 0 for member in result.members if member.result is None)
        members, standings = [], []
        for member in result.members:
            path, share = (*names, member.name.encode()), share_of(byte_budget, member.size or 0, all_sizes)
            found, standing = complete(member.result or judge_member(path, member, share), path, share)
            members.append(replace(member, result=replace(found, sha256=member.sha256, size=member.size)))
            standings.append(standing)
        has_text = any(page.reason in (Reason.TEXT, Reason.GOOD_OCR_LAYER) for page in result.pages)
        own = Standing(
            result.verdict, has_text, result.error.code if result.error else None, result.media_type
        )
        whole = with_members(own, standings) if members else own
        return replace(
            result, members=tuple(members), verdict=Verdict(whole.verdict or result.verdict)
        ), whole

    return complete(outermost, (), unpack_limits.budget_for(outermost.size or 0))[0]
