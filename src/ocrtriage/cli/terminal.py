"""Writing for people. Results go to stdout; progress and remarks go to stderr."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

import click

from ocrtriage.installation import program
from ocrtriage.model.locations import Location, path_text
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings

# Control characters, line separators, overrides of the writing direction, and undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    Verdict.SKIP: "green",
    Verdict.PARTIAL: "yellow",
    Verdict.OCR_REQUIRED: "yellow",
    Verdict.CORRUPT: "red",
    Verdict.ENCRYPTED: "red",
    Verdict.FAILED: "red",
}


def printable(text: str) -> str:
    """One line of a user's text, with whatever a terminal would obey spelled out."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shown_path(location: Location | bytes) -> str:
    """Printable, and relative to the current folder if it lies below it."""
    path = path_text(bytes(location))
    return printable(path.removeprefix(str(Path.cwd() / "_")[:-1]))


def say(message: str) -> None:
    """A remark on stderr, above any progress bar. It may hold a user's text."""
    text = "\n".join(printable(line) for line in message.split("\n"))
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(text, file=sys.stderr)
    else:
        click.echo(text, err=True)


def show(lines: Iterable[str], *, err: bool = False) -> None:
    """Print lines that are already printable. Styles are dropped unless it is a terminal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    for line in lines:
        click.echo(line.encode(encoding, "backslashreplace").decode(encoding), err=err)


def styled(verdict: Verdict) -> str:
    return click.style(verdict.value, fg=_COLOURS.get(verdict))


def table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Indented columns. `align` has a `<` or `>` for each."""
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for cell, width, side in zip(row, widths, align, strict=True):
            padding = " " * (width - len(click.unstyle(cell)))
            cells.append(cell + padding if side == "<" else padding + cell)
        lines.append(("  " + "   ".join(cells)).rstrip())
    return lines


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: int, whole: int) -> str:
    """Never rounded to none or all."""
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def page_ranges(numbers: Sequence[int]) -> str:
    """Such as `1-3, 7`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def command_line(words: str, settings: Settings) -> str:
    """A command to suggest, on the same catalog."""
    other_catalog = settings.catalog != Settings().catalog
    return f"{printable(program('ocrtriage'))} {words}" + (
        f" --catalog {printable(shlex.quote(settings.catalog))}" if other_catalog else ""
    )


def next_steps(steps: dict[str, str], settings: Settings) -> list[str]:
    """Commands to suggest, each with what it is for."""
    rows = [
        (click.style(command_line(words, settings), bold=True), f"# {why}") for words, why in steps.items()
    ]
    return ["", "Next:", *table(rows, "<<")]
