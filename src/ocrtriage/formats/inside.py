"""What a format's module is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.parts import Part
from ocrtriage.model.properties import Properties
from ocrtriage.model.results import Verdict
from ocrtriage.model.unpack_limits import MEGABYTE, UnpackLimits

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class UnpackContext:
    """What a format's reader is given: passwords, limits, and a stack that closes what it opens."""

    stack: ExitStack
    """It closes whatever the parts need, once they are done with."""
    passwords: Sequence[str] = ()
    heartbeat: Callable[[], None] = lambda: None
    limits: UnpackLimits | None = None
    byte_budget: int | None = None
    """This and `limits` are None for a file that has already been checked against them."""
    media_type: str = field(default="", kw_only=True)

    def check_size(self, unpacked: int) -> None:
        if self.byte_budget is not None and unpacked > self.byte_budget:
            message = f"it unpacks to more than {self.byte_budget // MEGABYTE:,} MB (max_unpacked_mb)"
            raise RefusalError(Verdict.FAILED, "too_large", message)

    def check_count(self, members: int) -> None:
        if members and self.limits and (refusal := self.limits.refusal(0, members)) and refusal.error:
            raise RefusalError(refusal.verdict, refusal.error.code, refusal.error.message)


class TextPage(NamedTuple):
    """A slide, a sheet, or the whole of any other document."""

    text: str
    html: str | None = None
    """The same, with its headings, lists and tables."""


class Contents(NamedTuple):
    pages: Sequence[TextPage] = ()
    properties: Properties = Properties()


class Inside(NamedTuple):
    """What a format's reader finds: a file's members, and a way to read its own text."""

    parts: Iterable[Part] = ()
    """Iterated once at most. A generator saves the unpacking when a caller wants only the text."""
    read: Callable[[], Contents] = Contents
    quick_count: Callable[[], list[int]] | None = None
    """Counts each page's non-blank characters, for a format where that is cheaper than `read`."""

    def characters(self) -> list[int]:
        """Count each page's characters, blanks aside."""
        return (
            self.quick_count()
            if self.quick_count
            else [count_nonblank(page.text) for page in self.read().pages]
        )


def count_nonblank(text: str | bytes) -> int:
    """Count the characters that are not white space."""
    return sum(map(len, text.split()))


def with_missing_lines(text: str, other: str) -> str:
    """Append to `text` each line of `other` that has a word which `text` lacks."""
    known = set(_WORD.findall(text.casefold()))
    missing = (line for line in other.splitlines() if not known.issuperset(_WORD.findall(line.casefold())))
    return "\n".join(filter(None, [text, *missing]))


def merged(alternatives: Iterable[str]) -> str:
    """Join a mail's alternative bodies: the longest, then the others' lines that add a word.

    A plain body may be no more than "view this online", and an HTML one no more than a picture.
    """
    return reduce(with_missing_lines, sorted(alternatives, key=len, reverse=True) or [""])
