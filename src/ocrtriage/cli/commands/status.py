import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.output import STDOUT, replacing
from ocrtriage.archive.exports.rows import SCHEMA_VERSION
from ocrtriage.catalog import runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.cli import options, status_parts
from ocrtriage.cli.terminal import say, show, shown_path
from ocrtriage.settings import Settings, load_settings


@click.command("status")
@options.catalog
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for monitoring.")
@click.option("--changes", is_flag=True, help="List each file that the last scan found changed, or ignored.")
@click.option(
    "--html",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a report to read, print or pass on.",
)
@options.overwrite
def command(as_json: bool, changes: bool, html: Path | None, overwrite: bool, **flags: object) -> None:
    """Show totals, exceptions and the OCR work left.

    It also gives the last scan's changes, and works while a scan runs.

    \b
    Examples:
      ocrtriage status --json
      ocrtriage status --html report.html
    """
    if as_json + changes + (html is not None) > 1:
        raise click.UsageError("Give only one of --json, --changes and --html.")
    settings, parts = load_settings(flags), _parts()
    with Catalog(settings.catalog) as catalog, catalog.snapshot():
        if changes:
            show(_change_lines(catalog))
            return
        if html is not None:
            _write_report(catalog, settings, html, overwrite)
            return
        gathered = {name: part.gather(catalog, settings) for name, part in parts.items()}
    if as_json:
        sys.stdout.buffer.write(json_line({"schema_version": SCHEMA_VERSION, **gathered}))
        return
    blocks = ("\n".join(part.lines(gathered[name], settings)) for name, part in parts.items())
    show(["\n\n".join(filter(None, blocks))])


def _parts() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(status_parts.__path__)]
    parts = {name: import_module(f"{status_parts.__name__}.{name}") for name in names}
    return dict(sorted(parts.items(), key=lambda item: item[1].ORDER))


def _write_report(catalog: Catalog, settings: Settings, out: Path, overwrite: bool) -> None:
    from ocrtriage.web.report.page import report

    with replacing(out, overwrite=overwrite) as file:
        file.writelines(piece.encode() for piece in report(catalog, settings))
    if out != STDOUT:
        say(f"Wrote the report to {out}.")


def _change_lines(catalog: Catalog) -> Iterator[str]:
    for run in runs.latest_runs(catalog):
        for change, uri, moved_to in runs.iter_changes(catalog, run.id):
            yield f"{change}\t{shown_path(uri)}" + (f"\t{shown_path(moved_to)}" if moved_to else "")
        for notice in runs.iter_notices(catalog, run.id, faults=False):
            yield f"ignored\t{shown_path(notice.uri)}\t{notice.kind}"
