import sys
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import asdict

from ocrtriage.api.archive import Archive
from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.output import STDOUT, replacing
from ocrtriage.archive.exports.ownership import checked_html
from ocrtriage.archive.exports.rows import SCHEMA_VERSION
from ocrtriage.catalog import runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.cli import options
from ocrtriage.cli.prometheus import metric_lines
from ocrtriage.cli.status_text import status_text
from ocrtriage.cli.terminal import say, show
from ocrtriage.settings import Settings, load_settings
from ocrtriage.wording import shown_path


@click.command("status")
@options.catalog
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for monitoring.")
@click.option("--prometheus", is_flag=True, help="Print metrics in Prometheus's text format, for alerts.")
@click.option("--changes", is_flag=True, help="List each file that the last scan found changed, or ignored.")
@click.option(
    "--html",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a report to read, print or pass on.",
)
@options.overwrite
def command(
    as_json: bool, prometheus: bool, changes: bool, html: Path | None, overwrite: bool, **flags: object
) -> None:
    """Show totals, exceptions and the OCR work left.

    It also gives the last scan's changes, and works while a scan runs.

    \b
    Examples:
      ocrtriage status --json
      ocrtriage status --html report.html
    """
    if as_json + prometheus + changes + (html is not None) > 1:
        raise click.UsageError("Give only one of --json, --prometheus, --changes and --html.")
    settings = load_settings(flags)
    if changes:
        with open_catalog(settings) as catalog, catalog.snapshot():
            show(_change_lines(catalog))
    elif html is not None:
        _write_report(settings, html, overwrite)
    elif prometheus:
        lines = metric_lines(Archive(settings=settings).status())
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())  # never CRLF
    elif as_json:
        status = Archive(settings=settings).status()
        sys.stdout.buffer.write(json_line({"schema_version": SCHEMA_VERSION, **asdict(status)}))
    else:
        show([status_text(Archive(settings=settings).status(), settings)])


def _write_report(settings: Settings, out: Path, overwrite: bool) -> None:
    from ocrtriage.archive.summary import summarised
    from ocrtriage.web.report.page import report

    with (
        open_catalog(settings) as catalog,
        summarised(catalog) as summary,
        replacing(out, overwrite=overwrite) as file,
    ):
        file.writelines(checked_html(report(catalog, summary, settings)))
    if out != STDOUT:
        say(f"Wrote the report to {out}.")


def _change_lines(catalog: Catalog) -> Iterator[str]:
    """Yield a tab-separated line for each file that the last scan found changed, or ignored."""
    for run in runs.latest_runs(catalog):
        for change, uri, moved_to in runs.iter_changes(catalog, run.id):
            yield f"{change}\t{shown_path(uri)}" + (f"\t{shown_path(moved_to)}" if moved_to else "")
        for notice in runs.iter_notices(catalog, run.id, faults=False):
            yield f"ignored\t{shown_path(notice.uri)}\t{notice.kind}"
