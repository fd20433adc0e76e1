"""Mailboxes: messages one after another, each after a line that starts with `From `."""

import re
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from typing import BinaryIO

from ocrtriage.formats.archives.staging import open_slice
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import Part

_SEPARATOR = re.compile(r"From (?:\S*\s*$|\S+ .*\d:\d\d)")
_AFTER_SEPARATOR = re.compile(r">+From |[!-9;-~]+[ \t]*:")
_LINES_A_HEARTBEAT = 100_000


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_messages(file, context))


def _messages(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    for number, (start, end) in enumerate(_spans(file, context), 1):
        yield Part(f"message-{number}.eml", partial(open_slice, file, start, end - start), end - start)


def _spans(file: BinaryIO, context: UnpackContext) -> list[tuple[int, int]]:
    """Find each message's start and end.

    Many programs do not quote a body's `From `, so a separator counts only if headers follow it.
    """
    file.seek(0)
    lines = TextIOWrapper(file, "latin-1", newline="")  # a character a byte, and any kind of line end
    spans: list[tuple[int, int]] = []
    start, at, previous = None, 0, ""
    try:
        for number, line in enumerate(lines):
            if start is None and "From " in previous:
                start = at
            elif start is not None and _SEPARATOR.match(previous) and _AFTER_SEPARATOR.match(line):
                spans.append((start, at - len(previous)))
                context.check_count(len(spans))
                start = at
            at, previous = at + len(line), line
            if not number % _LINES_A_HEARTBEAT:
                context.heartbeat()
    finally:
        lines.detach()
    return [*spans, (start or at, at)]
