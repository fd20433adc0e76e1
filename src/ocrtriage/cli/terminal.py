"""Writing for people. Results go to stdout; progress and remarks go to stderr."""

import sys
from collections.abc import Iterable, Sequence

import click

from ocrtriage.errors import UsageError
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.wording import command_line, printable

_COLOURS = {
    Verdict.SKIP: "green",
    Verdict.PARTIAL: "yellow",
    Verdict.OCR_REQUIRED: "yellow",
    Verdict.CORRUPT: "red",
    Verdict.ENCRYPTED: "red",
    Verdict.FAILED: "red",
}


def say(message: str) -> None:
    """Print a remark on stderr, above any progress bar. It may hold a user's text."""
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


def ask_to_go_on(question: str, done: str, *, yes: bool) -> None:
    """Ask a question, and end the program unless the answer is yes. `done` is a word such as "erased"."""
    try:
        if not (yes or click.confirm(question, err=True)):
            click.echo(f"Nothing was {done}.", err=True)
            sys.exit(1)
    except click.Abort:
        raise UsageError(f"No answer came, so nothing was {done}. Give --yes to go ahead.") from None


def styled(verdict: Verdict) -> str:
    return click.style(verdict.value, fg=_COLOURS.get(verdict))


def table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lay rows out as lines of indented columns. `align` has a `<` or `>` for each column."""
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for cell, width, side in zip(row, widths, align, strict=True):
            padding = " " * (width - len(click.unstyle(cell)))
            cells.append(cell + padding if side == "<" else padding + cell)
        lines.append(("  " + "   ".join(cells)).rstrip())
    return lines


def next_steps(steps: dict[str, str], settings: Settings) -> list[str]:
    """Lay out the commands to suggest, each with what it is for."""
    rows = [
        (click.style(command_line(words, settings), bold=True), f"# {why}") for words, why in steps.items()
    ]
    return ["", "Next:", *table(rows, "<<")]
