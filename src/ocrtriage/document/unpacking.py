"""Looking into a file of any kind: what it is, its words, and its members. For use in a worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from ocrtriage.formats.content import BLOCK_BYTES, Content, ReadError, spool
from ocrtriage.formats.file_types import PDF, FileKind, FileType, RefusalError, is_named_pdf
from ocrtriage.formats.inside import Contents, Inside, UnpackContext
from ocrtriage.formats.parts import Part, by_name, damage_refused
from ocrtriage.formats.registry import PDF_BUNDLE, format_of
from ocrtriage.formats.sniffing import module_of, not_a_pdf, sniff, unwrapped
from ocrtriage.model.results import Member, Result, Verdict

if TYPE_CHECKING:
    from ocrtriage.pdf.opening import OpenedPdf

# AppleDouble and .DS_Store, which macOS adds to the ZIPs that it makes.
_MAC_METADATA = (b"\0\x05\x16\x07", b"\0\0\0\x01Bud1")


def type_of(file: BinaryIO, named_pdf: bool, head: bytes | None = None) -> FileType:
    """Tell a file's kind and media type from its bytes. Raises RefusalError."""
    file.seek(0)
    found = unwrapped(sniff(file.read(BLOCK_BYTES) if head is None else head, named_pdf), file)
    file.seek(0)
    return found


def look_inside(file: BinaryIO, media_type: str | None, context: UnpackContext) -> Inside:
    """Open a container or document with its format's reader.

    Raises RefusalError. Its parts can be opened for as long as the file is.
    """
    row = format_of(media_type)
    assert row and media_type
    if row.extra:
        row.extra.require()
    file.seek(0)
    with damage_refused("the file"):
        inside: Inside = module_of(row).look_inside(file, replace(context, media_type=media_type))
    return inside


def pdf_parts(file: BinaryIO, opened: "OpenedPdf") -> list[Part]:
    """A PDF's attachments, and whatever lies around it in its file."""
    from ocrtriage.formats.attachments import attached_parts
    from ocrtriage.formats.pdf_bounds import parts_around, pdf_spans

    attached = attached_parts(opened.pdf, (leaf[0] for leaf in opened.pages if leaf))
    return [*attached, *parts_around(file, pdf_spans(file))]


def contents_of(file: BinaryIO, media_type: str | None) -> Contents:
    """A document's pages and properties. Raises RefusalError."""
    with ExitStack() as stack, damage_refused("the file"):
        return look_inside(file, media_type, UnpackContext(stack)).read()


def list_members(parts: Iterable[Part], context: UnpackContext) -> tuple[tuple[Member, ...], bool]:
    """Unpack and hash each part, and return the members and whether a password opened any of them.

    Raises RefusalError if they are too many or too large.
    """
    named = _named(parts, context)
    context.check_size(sum(part.size for part in named.values()))
    members: list[Member] = []
    unpacked = 0

    def on_further_block() -> None:
        nonlocal unpacked
        context.heartbeat()
        context.check_size(unpacked)
        unpacked += BLOCK_BYTES

    for name, part in named.items():
        before = unpacked
        try:
            members.append(_listed(name, part, on_further_block))
        except RefusalError as refused:
            context.check_size(unpacked)
            members.append(Member(name, result=refused.result))
        unpacked = before + (members[-1].size or 0)
        context.heartbeat()
        context.check_size(unpacked)
    return tuple(members), any(named[member.name].locked and member.sha256 for member in members)


def _named(parts: Iterable[Part], context: UnpackContext) -> dict[str, Part]:
    """Give each part a unique name. Raises RefusalError if there are too many."""
    listed = []
    with damage_refused("the file"):
        for part in parts:
            listed.append(part)
            context.check_count(len(listed))
    return by_name(listed)


def _listed(name: str, part: Part, heartbeat: Callable[[], None]) -> Member:
    """Unpack one part to hash it. One of a kind that is not read gets its verdict here."""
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
        """Unpack the member at this chain of names, for the caller to close. Raises ReadError."""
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
        """Open the container at this chain of names, and keep its parts for the members to come."""
        with ExitStack() as stack:
            file = stack.enter_context(self._unpack(names[-1]).file) if names else self._file
            context = UnpackContext(stack, self._passwords, lambda: self._heartbeat())
            parts = _named(_parts_under_any_name(file, context), context)
            self._levels.append(_Level(names, parts, stack.pop_all()))


def _parts_under_any_name(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    """Yield a container's parts as any name of it would give them.

    A PDF that starts late was known only by its name: without that it looks like text, or like nothing.
    """
    kind, media_type = type_of(file, named_pdf=False)
    if kind is not FileKind.DOCUMENT:
        yield from _parts_as_pdf(file, context)
        return
    yield from look_inside(file, media_type, context).parts
    file.seek(0)
    if media_type != PDF_BUNDLE and sniff(file.read(BLOCK_BYTES), named_pdf=True).kind is FileKind.PDF:
        with suppress(RefusalError):  # text that only speaks of PDFs
            yield from _parts_as_pdf(file, context)


def _parts_as_pdf(file: BinaryIO, context: UnpackContext) -> Iterable[Part]:
    from ocrtriage.pdf.opening import CannotOpenError, open_pdf

    if unwrapped(PDF, file) != PDF:
        return look_inside(file, PDF_BUNDLE, context).parts
    try:
        opened = open_pdf(file, context.passwords, context.stack)
    except CannotOpenError as refusal:
        assert refusal.result.error
        raise RefusalError(refusal.result.verdict, "", refusal.result.error.message) from None
    return pdf_parts(file, opened)
