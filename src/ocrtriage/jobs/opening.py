"""Reaching a content from a worker, wherever it still lies."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import BinaryIO

from ocrtriage.document.opening import OpenFile
from ocrtriage.document.unpacking import Unpacker
from ocrtriage.formats.content import Content, ReadError, spool
from ocrtriage.formats.file_types import is_named_pdf
from ocrtriage.model.locations import Location
from ocrtriage.sources.reading import current_marker, open_seekable, read_content
from ocrtriage.workers.base import Context

CALLER_SCHEME = b"caller:"
"""Starts the URI of a file that the calling process holds. Workers ask it for blocks by offset."""


def open_file(sha256: str, locations: Sequence[Location], context: Context) -> OpenFile:
    """Open a content at the first location that still has it.

    Raises ReadError. Leave it open: a long file comes in many jobs, and is read once for all of them.
    """
    key = sha256, any(is_named_pdf(bytes(location)) for location in locations)
    return context.kept.get(
        "file", key, lambda stack: stack.enter_context(closing(_first_readable(sha256, locations, context)))
    )


def open_pdf(sha256: str, locations: Sequence[Location], context: Context) -> BinaryIO:
    """Like `open_file`, but gives the content as a PDF."""
    return open_file(sha256, locations, context).as_pdf(context.heartbeat)


def _first_readable(sha256: str, locations: Sequence[Location], context: Context) -> OpenFile:
    """Open the content at the first location that has it, trying the least deeply nested first.

    Raises the last one's ReadError if none has it.
    """
    failure = ReadError("not_found", "the file is not there")
    for location in sorted(locations, key=lambda location: len(location.members)):
        try:
            if location.members:
                content = _open_member(location, sha256, context)
            else:
                content = _checked(_read(location.uri, context), sha256)
            return OpenFile(content, is_named_pdf(bytes(location)))
        except ReadError as error:
            failure = error
    raise failure


def _open_member(location: Location, sha256: str, context: Context) -> Content:
    """Unpack a member. Its outermost file stays open, since the next member is likely in it too."""
    uri, marker = location.uri, current_marker(location.uri)

    def open_outermost(stack: ExitStack) -> Unpacker:
        held = uri.startswith(CALLER_SCHEME)
        file = _read(uri, context).file if held else open_seekable(uri, context.heartbeat, context.s3)
        return stack.enter_context(closing(Unpacker(stack.enter_context(file), context.passwords)))

    def unpack() -> Content:
        unpacker = context.kept.get("outermost", (uri, marker), open_outermost)
        return _checked(unpacker.content(location.members, context.heartbeat), sha256)

    if marker is None and context.kept.has("outermost", (uri, marker)):
        try:
            return unpack()
        except ReadError:  # what is kept open may be an earlier state of the file
            context.kept.close("outermost")
    return unpack()


def _read(uri: bytes, context: Context) -> Content:
    if uri.startswith(CALLER_SCHEME):
        return spool(_CallersFile(context), heartbeat=context.heartbeat)
    return read_content(uri, heartbeat=context.heartbeat, s3=context.s3)


def _checked(content: Content, sha256: str) -> Content:
    """Return the content if it has this hash, or else close it and raise."""
    if content.sha256 != sha256:
        content.file.close()
        raise ReadError("changed", "the file has changed since it was scanned")
    return content


class _CallersFile:
    """Reads the file that the calling process holds, by asking it for one block at a time."""

    def __init__(self, context: Context) -> None:
        self._context, self._offset, self._ended = context, 0, False

    def read(self, size: int, /) -> bytes:
        block: bytes = b"" if self._ended else self._context.ask([self._offset, size])
        self._offset, self._ended = self._offset + len(block), len(block) < size
        return block
