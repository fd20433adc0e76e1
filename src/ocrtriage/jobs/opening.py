"""Reaching a content from a worker, wherever it still lies and whatever kind it is."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import BinaryIO

from ocrtriage.document.unpacking import Unpacker, text_of_document, type_of
from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.file_types import FileKind, RefusalError, is_named_pdf
from ocrtriage.model.locations import Location
from ocrtriage.sources.content import Content, ReadError, open_content, open_seekable
from ocrtriage.workers.base import Context


@dataclass
class _Held:
    kind: FileKind
    file: BinaryIO
    """An image is held as a PDF."""
    small: bool = False


_last: dict[str, _Held] = {}
_outermost: dict[bytes, tuple[Unpacker, ExitStack]] = {}


def open_any(sha256: str, locations: Sequence[Location], context: Context) -> BinaryIO:
    """A PDF, or an image as one.

    Leave it open: a long file comes in many jobs, and is read once for all of them. Raises ReadError.
    """
    held = _hold(sha256, locations, context)
    if held.kind not in (FileKind.PDF, FileKind.IMAGE):
        raise ReadError("no_picture", "it is text, and has no page that could be drawn")
    held.file.seek(0)
    return held.file


def is_small_image(sha256: str, locations: Sequence[Location], context: Context) -> bool:
    return _hold(sha256, locations, context).small


def document_text(sha256: str, locations: Sequence[Location], context: Context) -> str | None:
    """The words of a mail or a document. None if it is a PDF or an image."""
    held = _hold(sha256, locations, context)
    try:
        return None if held.kind in (FileKind.PDF, FileKind.IMAGE) else text_of_document(held.file, held.kind)
    except RefusalError as refusal:
        raise OcrtriageError(str(refusal)) from None


def open_member(location: Location, sha256: str, context: Context) -> Content:
    """For the caller to close. Its outermost file stays open, since the next member is likely in it too."""
    if location.uri in _outermost:
        try:
            return _unpack(location, sha256, context)
        except ReadError:
            pass  # what is held open may be an earlier state of the file
    _close_outermost()
    stack = ExitStack()
    file = stack.enter_context(open_seekable(location.uri, context.heartbeat, context.s3))
    unpacker = Unpacker(file, context.passwords)
    stack.callback(unpacker.close)
    _outermost[location.uri] = unpacker, stack
    return _unpack(location, sha256, context)


def _unpack(location: Location, sha256: str, context: Context) -> Content:
    content = _outermost[location.uri][0].content(location.members, context.heartbeat)
    if content.sha256 != sha256:
        content.file.close()
        raise ReadError("changed", "the file has changed since it was scanned")
    return content


def _close_outermost() -> None:
    while _outermost:
        _outermost.popitem()[1][1].close()


def _hold(sha256: str, locations: Sequence[Location], context: Context) -> _Held:
    if sha256 not in _last:
        while _last:
            _last.popitem()[1].file.close()
        _last[sha256] = _first_readable(sha256, locations, context)
    return _last[sha256]


def _first_readable(sha256: str, locations: Sequence[Location], context: Context) -> _Held:
    failure = ReadError("not_found", "the file is not there")
    for location in sorted(locations, key=lambda location: len(location.members)):
        try:
            if location.members:
                file = open_member(location, sha256, context).file
            else:
                file = open_content(location.uri, sha256, context.heartbeat, context.s3)
            return _held(file, is_named_pdf(bytes(location)), context)
        except ReadError as error:
            failure = error
        except RefusalError as refusal:
            failure = ReadError("read_error", str(refusal))
    raise failure


def _held(file: BinaryIO, named_pdf: bool, context: Context) -> _Held:
    kind = type_of(file, named_pdf).kind
    if kind is not FileKind.IMAGE:
        return _Held(kind, file)
    from ocrtriage.formats.images.wrapping import wrap_image

    with file:
        return _Held(kind, *wrap_image(file, context.heartbeat))
