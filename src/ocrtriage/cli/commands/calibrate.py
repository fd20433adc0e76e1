import os
import sys
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from ocrtriage.archive.calibrate.run import MIN_ANSWERS, MIN_OF_EACH_KIND, Calibration, calibrate
from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import SCHEMA_VERSION
from ocrtriage.archive.exports.settings_file import save_settings
from ocrtriage.cli import options
from ocrtriage.cli.plot import plot
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.terminal import say, show, table
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import SETTINGS_FILE, VARIABLE_PREFIX, Settings, load_settings
from ocrtriage.wording import command_line, counted


@click.command("calibrate")
@click.option("--write", is_flag=True, help="Save better thresholds, if there are any, to ocrtriage.toml.")
@click.option(
    "--miss-weight", type=float, metavar="N", help="Needless pages that weigh as one miss.  [default: 20]"
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.detection
@options.password_file
@options.jobs
@options.catalog
def command(write: bool, as_json: bool, **flags: object) -> None:
    """Try other thresholds against the answers given in `review`.

    It proposes a change only if that also helps on answers that had no say in it.

    \b
    Example:
      ocrtriage calibrate --write
    """
    settings = load_settings(flags)
    with open_catalog(settings) as catalog, ProgressBar() as progress:
        found = calibrate(catalog, settings, Reporter(progress))
    if as_json:
        sys.stdout.buffer.write(json_line({"schema_version": SCHEMA_VERSION, **asdict(found)}))
    else:
        show(_lines(found, settings))
    if found.unreached_files:
        say(
            f"{counted(found.unreached_files, 'file')} could not be opened again, so the evidence from"
            " the last scan was used. Where that falls short, a page counts as flagged."
        )
    if found.changes and write:
        save_settings({name: change.after for name, change in found.changes.items()})
        say(f"\nSaved to {SETTINGS_FILE}. The next scan classifies every file again; answers are kept.")
        for variable in (VARIABLE_PREFIX + name.upper() for name in found.changes):
            if os.environ.get(variable, "").strip():
                say(f"{variable} is set, and overrides the file. Unset it.")
    elif found.changes:
        say(f"\nNothing was changed. To save these to {SETTINGS_FILE}, add --write.")


def _lines(found: Calibration, settings: Settings) -> Iterator[str]:
    """Yield the printed result: errors before and after, their chart, and the proposed thresholds."""
    others = found.answers - found.needing_ocr
    answers = counted(found.answers, "answer")
    if not found.answers:
        yield f"There are no answers yet. It takes {MIN_ANSWERS}, with {MIN_OF_EACH_KIND} of each kind."
        yield f"To give some: {command_line('review', settings)}"
        return
    yield f"{answers}: {found.needing_ocr:,} that a page needs OCR, and {others:,} that it doesn't."
    if found.before is None:
        yield f"That is too few: it takes {MIN_ANSWERS}, with {MIN_OF_EACH_KIND} of each kind."
        yield f"Nothing was changed. To give more: {command_line('review', settings)}"
        return
    yield f"A missed page weighs as much as {found.miss_weight:g} needless ones."
    stages = {
        "Now": found.before,
        "Proposed": found.after,
        "Proposed, cross-validated": found.cross_validated,
    }
    rows = [(name, f"{e.missed:,}", f"{e.needless:,}") for name, e in stages.items() if e]
    yield from ("", *table([_heading("", "Missed", "Needless"), *rows], "<>>"), "")
    yield from plot(found.trade_off, {"N": found.before} | ({"P": found.after} if found.after else {}))
    yield f"{'':10}N now   {'P proposed   ' if found.after else ''}o the best that were tried"
    yield ""
    if found.changes:
        rows = [(name, f"{change.before:g}", f"{change.after:g}") for name, change in found.changes.items()]
        yield from table([_heading("Threshold", "Now", "Proposed"), *rows], "<>>")
    else:
        yield "No real gain: no other thresholds do better than luck would explain. Nothing was changed."


def _heading(*titles: str) -> list[str]:
    return [click.style(title, dim=True) for title in titles]
