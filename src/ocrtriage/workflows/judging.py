"""From a file's content to its result."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from ocrtriage.containment import Allowance, Standing, share_of, with_members
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.evidence import Evidence
from ocrtriage.results import Member, PageResult, Reason, Result, Verdict
from ocrtriage.sources import documents
from ocrtriage.sources.content import Content, ReadError
from ocrtriage.sources.file_types import Kind, RefusalError, is_named_pdf, not_a_pdf
from ocrtriage.workflows.unpacking import Inside, Unpacker, list_members, look_inside, type_of

if TYPE_CHECKING:
    from ocrtriage.pdf.opening import OpenedPdf

Names = tuple[bytes, ...]


@dataclass(frozen=True)
class Judge:
    """Works in this process."""

    settings: DetectionSettings
    allowance: Allowance = field(default_factory=Allowance)
    passwords: Sequence[str] = ()
    sample: int | None = None
    on_page: Callable[[], None] = lambda: None

    def whole(self, content: Content, named_pdf: bool) -> Result:
        """With every member judged, and a verdict that takes them in."""
        result = self.alone(content, named_pdf)
        if not result.members:
            return result
        with closing(Unpacker(content.file, self.passwords)) as unpacker:

            def judge_member(names: Names, _: Member, room: int) -> Result:
                try:
                    member = unpacker.content(names, self.on_page)
                except ReadError as error:
                    return Result(verdict=Verdict.FAILED, error=error.problem)
                with member.file:
                    return self.alone(member, is_named_pdf(names[-1]), room)

            return completed(result, judge_member, self.allowance)

    def alone(self, content: Content, named_pdf: bool, room: int | None = None) -> Result:
        """Its own pages. Members are listed, and have a result only if there is nothing in them to judge."""
        media_type = None
        try:
            kind, media_type = type_of(content.file, named_pdf, content.head)
            room = room or self.allowance.room_for(content.size or 0)
            if kind is Kind.PDF:
                result = self._pdf(content.file, room)
            elif kind is Kind.IMAGE:
                result = self._image(content.file)
            elif kind is Kind.OTHER:
                result = not_a_pdf(content.head, named_pdf)
            else:
                result = self._container(content.file, kind, room)
        except RefusalError as refusal:
            result = refusal.result
        except ReadError as error:
            result = Result(verdict=Verdict.FAILED, error=error.problem)
        return replace(result, sha256=content.sha256, size=content.size, media_type=media_type)

    def _pdf(self, file: BinaryIO, room: int) -> Result:
        from ocrtriage.detect.classify import classify
        from ocrtriage.sources.containers.attachments import attached_parts

        members: list[Member] = []

        def list_attachments(opened: "OpenedPdf") -> None:
            if parts := attached_parts(opened.pdf, (leaf[0] for leaf in opened.pages if leaf)):
                members.extend(list_members(Inside(parts), self.allowance, room, self.on_page)[0])

        result = classify(
            file,
            self.settings,
            self.passwords,
            self.sample,
            on_page=self.on_page,
            while_open=list_attachments,
        )
        return replace(result, members=tuple(members)) if members else result

    def _image(self, file: BinaryIO) -> Result:
        from ocrtriage.detect.classify import classify
        from ocrtriage.sources.images.wrapping import wrap_image

        pdf, small = wrap_image(file, self.on_page)
        with pdf:
            return classify(pdf, self.settings, (), self.sample, on_page=self.on_page, small=small)

    def _container(self, file: BinaryIO, kind: Kind, room: int) -> Result:
        if kind.needs_tika:
            documents.require_tika()
        inside = look_inside(file, kind, self.passwords, self.on_page)
        members, unlocked = list_members(inside, self.allowance, room, self.on_page)
        result = Result(verdict=Verdict.SKIP, members=members, needed_password=unlocked)
        for member in members:
            if member.result and member.result.verdict is Verdict.ENCRYPTED:
                return replace(result, verdict=Verdict.ENCRYPTED, error=member.result.error)
        if kind.needs_tika:
            chars = documents.count_characters(file, kind, self.on_page)
        elif inside.text is None:
            return result
        else:
            chars = documents.without_blanks(inside.text)
        page = PageResult(1, Reason.TEXT if chars else Reason.BLANK, evidence=Evidence(chars=chars))
        return replace(result, page_count=1, pages=(page,))


def completed(
    outermost: Result, judge_member: Callable[[Names, Member, int], Result], allowance: Allowance
) -> Result:
    """The result with its members' at every depth. `judge_member` is also told the room that one has."""
    count = 0

    def complete(result: Result, names: Names, room: int) -> tuple[Result, Standing]:
        nonlocal count
        refusal = allowance.refusal(len(names), count + len(result.members), outermost.size)
        if result.members and refusal:
            result = replace(refusal, sha256=result.sha256, size=result.size, media_type=result.media_type)
        count += len(result.members)
        all_sizes = sum(member.size or 0 for member in result.members if member.result is None)
        members, standings = [], []
        for member in result.members:
            path, share = (*names, member.name.encode()), share_of(room, member.size or 0, all_sizes)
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

    return complete(outermost, (), allowance.room_for(outermost.size or 0))[0]
