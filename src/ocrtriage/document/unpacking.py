"""Looking into a file of any kind: what it is, its words, and its members. For use in a worker."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

from ocrtriage.formats import office
from ocrtriage.formats.content import BLOCK_BYTES, Content, ReadError, spool
from ocrtriage.formats.file_types import FileKind, FileType, RefusalError, is_named_pdf, not_a_pdf, sniff
from ocrtriage.formats.parts import Part, by_name, damage_refused
from ocrtriage.model.results import Member, Result, Verdict
from ocrtriage.model.unpack_limits import MEGABYTE, UnpackLimits

# AppleDouble and .DS_Store, which macOS adds to the ZIPs that it makes.
_MAC_METADATA = (b"\0\x05\x16\x07", b"\0\0\0\x01Bud1")


class Inside(NamedTuple):
    parts: Sequence[Part]
    text: str | None = None
    """A mail's own words."""
    size: int = 0
    """What a document unpacks to, with the parts that are no members."""


def type_of(file: BinaryIO, named_pdf: bool, head: bytes | None = None) -> FileType:
    """Raises RefusalError."""
    file.seek(0)
    found = sniff(file.read(BLOCK_BYTES) if head is None else head, named_pdf)
    if found.kind is FileKind.ZIP:
        from ocrtriage.formats.zips import type_of_zip

        with damage_refused("the ZIP"):
            found = type_of_zip(file)
    elif found.kind is FileKind.COMPOUND:
        from ocrtriage.formats.compound import type_of_compound

        with damage_refused("the file"):
            found = type_of_compound(file)
    file.seek(0)
    return found


def look_inside(
    file: BinaryIO, kind: FileKind, passwords: Sequence[str], heartbeat: Callable[[], None]
) -> Inside:
    """For any kind but PDF. The parts can be opened for as long as the file is. Raises RefusalError."""
    from ocrtriage.formats import compound, mail, markup, outlook, zips

    file.seek(0)
    with damage_refused("the file"):
        match kind:
            case FileKind.MAIL | FileKind.OUTLOOK:
                message = mail.read_mail(file) if kind is FileKind.MAIL else outlook.read_outlook(file)
                return Inside(message.parts, message.text)
            case FileKind.ZIP:
                return Inside(list(zips.zip_parts(file, passwords, heartbeat)))
            case FileKind.MAILBOX:
                return Inside(list(mail.mailbox_parts(file)))
            case FileKind.PACKAGE:
                return Inside(zips.package_parts(file), size=zips.unpacked_size(file))
            case FileKind.OLD_OFFICE | FileKind.COMPOUND:
                return Inside(list(compound.compound_parts(file)))
            case FileKind.MARKUP:
                return Inside(list(markup.pictures(file.read())))
    return Inside(())


def text_of_document(file: BinaryIO, kind: FileKind) -> str:
    """A mail's or a document's words, which count as its one page. Raises RefusalError."""
    if kind is FileKind.TEXT:
        return office.plain_text(file)
    if kind.needs_tika:
        return office.document_text(file)
    return look_inside(file, kind, (), lambda: None).text or ""


def list_members(
    inside: Inside, unpack_limits: UnpackLimits, byte_budget: int, heartbeat: Callable[[], None]
) -> tuple[tuple[Member, ...], bool]:
    """Each with its hash, or with why it is not classified; and whether a password opened any of them.

    Raises RefusalError if they are too many or too large.
    """
    named = by_name(inside.parts)
    if named and (refusal := unpack_limits.refusal(0, len(named))) and refusal.error:
        raise RefusalError(refusal.verdict, refusal.error.code, refusal.error.message)
    too_large = RefusalError(
        Verdict.FAILED,
        "too_large",
        f"it unpacks to more than {byte_budget // MEGABYTE:,} MB (max_unpacked_mb)",
    )
    if max(inside.size, sum(part.size for part in named.values())) > byte_budget:
        raise too_large
    members: list[Member] = []
    unpacked = 0

    def on_further_block() -> None:
        nonlocal unpacked
        heartbeat()
        if (unpacked := unpacked + BLOCK_BYTES) > byte_budget + BLOCK_BYTES:
            raise too_large

    for name, part in named.items():
        before = unpacked
        try:
            members.append(_listed(name, part, on_further_block))
        except RefusalError as refused:
            if refused is too_large:
                raise
            members.append(Member(name, result=refused.result))
        unpacked = before + (members[-1].size or 0)
        heartbeat()
        if unpacked > byte_budget:
            raise too_large
    return tuple(members), any(named[member.name].locked and member.sha256 for member in members)


def _listed(name: str, part: Part, heartbeat: Callable[[], None]) -> Member:
    named_pdf = is_named_pdf(name.encode())

    def wanted(head: bytes) -> bool:
        return sniff(head, named_pdf).kind is not FileKind.OTHER

    with damage_refused("the member"), part.open() as stream:
        content = spool(stream, wanted, heartbeat)
    content.file.close()
    result = None
    if content.head.startswith(_MAC_METADATA):
        result = Result.unclassified(Verdict.UNSUPPORTED, "mac_metadata", "it is macOS metadata")
    elif not wanted(content.head):
        result = not_a_pdf(content.head, named_pdf)
    return Member(name, content.sha256, content.size or part.size, result)


class _Level(NamedTuple):
    names: tuple[bytes, ...]
    parts: dict[str, Part]
    stack: ExitStack


class Unpacker:
    """Reaches the members of one file. The containers on the way stay open for the next member."""

    def __init__(self, file: BinaryIO, passwords: Sequence[str]) -> None:
        self._file, self._passwords = file, passwords
        self._levels: list[_Level] = []
        self._heartbeat: Callable[[], None] = lambda: None

    def content(self, names: Sequence[bytes], heartbeat: Callable[[], None]) -> Content:
        """For the caller to close. Raises ReadError."""
        self._heartbeat = heartbeat
        names = tuple(names)
        while self._levels and self._levels[-1].names != names[:-1][: len(self._levels) - 1]:
            self._levels.pop().stack.close()
        try:
            while len(self._levels) < len(names):
                self._descend(names[: len(self._levels)])
            return self._unpack(names[-1])
        except RefusalError as refusal:
            raise ReadError("unreachable", f"it cannot be unpacked: {refusal}") from None

    def close(self) -> None:
        while self._levels:
            self._levels.pop().stack.close()

    def _unpack(self, name: bytes) -> Content:
        if (part := self._levels[-1].parts.get(name.decode())) is None:
            raise ReadError("changed", "its container no longer has it")
        with damage_refused("the member"), part.open() as stream:
            return spool(stream, heartbeat=self._heartbeat)

    def _descend(self, names: tuple[bytes, ...]) -> None:
        with ExitStack() as stack:
            file = stack.enter_context(self._unpack(names[-1]).file) if names else self._file
            kind = type_of(file, named_pdf=False).kind
            if kind in (
                FileKind.PDF,
                FileKind.OTHER,
                FileKind.TEXT,
            ):  # only a PDF's name can have told what it is
                parts: Iterable[Part] = _attachments(file, self._passwords, stack)
            else:
                parts = look_inside(file, kind, self._passwords, lambda: self._heartbeat()).parts
            self._levels.append(_Level(names, by_name(parts), stack.pop_all()))


def _attachments(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> list[Part]:
    from ocrtriage.formats.attachments import attached_parts
    from ocrtriage.pdf.opening import CannotOpenError, open_pdf

    try:
        opened = open_pdf(file, passwords, stack)
    except CannotOpenError as refusal:
        assert refusal.result.error
        raise RefusalError(refusal.result.verdict, "", refusal.result.error.message) from None
    return attached_parts(opened.pdf, (leaf[0] for leaf in opened.pages if leaf))
