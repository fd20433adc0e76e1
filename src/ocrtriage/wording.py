"""Counts, times, paths and commands as a person reads them. A user's text stays text."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from ocrtriage.installation import program
from ocrtriage.model.locations import Location, Notice, NoticeKind, path_text
from ocrtriage.settings import Settings

# Control characters, line separators, overrides of the writing direction, and undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
NOTICE_NOUNS = {
    NoticeKind.CATALOG: ("catalog folder", None),
    NoticeKind.MAC_METADATA: ("macOS metadata file", None),
    NoticeKind.SPECIAL_FILE: ("pipe, socket or device", "pipes, sockets or devices"),
    NoticeKind.BROKEN_LINK: ("broken link", None),
    NoticeKind.FOLDER_LINK: ("looping or repeated folder link", None),
    NoticeKind.FOLDER_MARKER: ("S3 folder marker", None),
    NoticeKind.VANISHED: ("entry that vanished", "entries that vanished"),
    NoticeKind.REPEATED: ("file listed twice", "files listed twice"),
    NoticeKind.EXCLUDED: ("entry that a glob left out", "entries that a glob left out"),
    NoticeKind.UNLISTED: ("place that could not be listed", "places that could not be listed"),
    NoticeKind.BAD_ROW: ("bad manifest row", None),
}
"""For `counted`."""


def printable(text: str) -> str:
    """Escape control characters, line breaks and bidi overrides, so that a terminal obeys none of them."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shown_path(location: Location | bytes) -> str:
    """A path for display: escaped, and relative to the current folder if it lies below it."""
    path = path_text(bytes(location))
    return printable(path.removeprefix(str(Path.cwd() / "_")[:-1]))


def shell_word(path: bytes) -> str:
    """Quote a path for a shell, relative to the current folder if it lies below it.

    One that cannot be printed is escaped as `$'...'`, which bash and zsh read.
    """
    path = path.removeprefix(bytes(Path.cwd() / "_")[:-1])
    return _quoted(b"./" + path if path.startswith(b"-") else path)


def _quoted(path: bytes) -> str:
    if not _UNSAFE.search(text := os.fsdecode(path)):
        return shlex.quote(text)
    return "$'" + re.sub(rb"[^ -~]|['\\]", lambda match: b"\\x%02x" % match[0][0], path).decode() + "'"


def whole_word(path: bytes) -> str:
    """Quote a path for a shell without making it relative, for a command that may run in any folder."""
    return _quoted(path)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def agreeing(number: int, noun: str, singular_verb: str, plural_verb: str) -> str:
    """A count, its noun and the verb that agrees, such as `1 page is` and `2 pages are`."""
    return f"{counted(number, noun)} {singular_verb if number == 1 else plural_verb}"


def percent(part: int, whole: int) -> str:
    """Format a share as a whole percentage, with `<1%` and `>99%` so it is never rounded to none or all."""
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def rough_duration(seconds: float) -> str:
    """Format an estimated time in one rounded unit, such as `about 3 hours`."""
    if seconds < 60:
        return "under a minute"
    unit, size = (
        ("minute", 60) if seconds < 5400 else ("hour", 3600) if seconds < 172_800 else ("day", 86_400)
    )
    return f"about {counted(round(seconds / size), unit)}"


def rough_price(dollars: float) -> str:
    """Format a price in dollars. A fraction of a cent is `under $0.01`, never zero."""
    return "under $0.01" if 0 < dollars < 0.01 else f"${dollars:,.{0 if dollars >= 1000 else 2}f}"


def byte_size(size: int) -> str:
    return (
        f"{size / 1e9:,.1f} GB"
        if size >= 1e9
        else f"{size / 1e6:,.1f} MB"
        if size >= 1e6
        else f"{size / 1e3:.0f} kB"
    )


def page_ranges(numbers: Sequence[int]) -> str:
    """Format ascending page numbers as ranges, such as `1-3, 7`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def named_pages(numbers: Sequence[int]) -> str:
    """The ranges with their noun, such as `page 2` and `pages 1-3, 7`."""
    return f"page{'s' * (len(numbers) > 1)} {page_ranges(numbers)}"


def command_line(words: str, settings: Settings) -> str:
    """An `ocrtriage` command to suggest, with `words` as its arguments and `--catalog` if that is needed."""
    catalog = settings.catalog.removeprefix(f"{Path.cwd()}{os.sep}")
    other_catalog = catalog != Settings().catalog
    return f"{printable(program('ocrtriage'))} {words}" + (
        f" --catalog {_quoted(os.fsencode(catalog))}" if other_catalog else ""
    )


def fault_line(notice: Notice) -> str:
    verb = "," if notice.kind is NoticeKind.BAD_ROW else " cannot be listed:"
    return f"{shown_path(notice.uri)}{verb} {printable(notice.message)}"
