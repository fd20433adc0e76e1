from pathlib import Path

import click

from ocrtriage.api.archive import Archive
from ocrtriage.archive.exports.export import FORMATS
from ocrtriage.archive.exports.output import STDOUT
from ocrtriage.cli import options
from ocrtriage.cli.terminal import say
from ocrtriage.model.results import Verdict
from ocrtriage.settings import load_settings
from ocrtriage.wording import counted


@click.command("export")
@click.argument("out", type=click.Path(path_type=Path, allow_dash=True, readable=False))
@click.option(
    "--format", "format_name", type=click.Choice(list(FORMATS)), help="By default, OUT's extension tells."
)
@options.verdicts
@click.option(
    "--pages", is_flag=True, help="One row a page, instead of one a file. In Markdown, page markers."
)
@click.option("--text", is_flag=True, help="Include each page's text, in the formats that can hold it.")
@click.option("--markdown", is_flag=True, help="Include each page's Markdown too.")
@click.option("--words", is_flag=True, help="Include each page's words and blocks too, with their boxes.")
@click.option("--names", is_flag=True, help="Name Markdown files after the originals, as well as by hash.")
@click.option("--since", metavar="TOKEN", help="Only what changed after this change token, with deletions.")
@options.overwrite
@options.password_file
@options.jobs
@options.catalog
def command(
    out: Path,
    format_name: str | None,
    verdicts: tuple[Verdict, ...],
    pages: bool,
    text: bool,
    markdown: bool,
    words: bool,
    names: bool,
    since: str | None,
    overwrite: bool,
    **flags: object,
) -> None:
    """Write the catalog as Parquet, CSV, JSON Lines and more.

    An OUT of - is standard output.

    \b
    Examples:
      ocrtriage export files.parquet
      ocrtriage export todo.csv --verdict PARTIAL,OCR_REQUIRED
      ocrtriage export pages.parquet --pages --text
      ocrtriage export check.csv --format doubtful
      ocrtriage export new.jsonl --pages --text --since TOKEN
    """
    count, record, waiting, _ = Archive(settings=load_settings(flags)).export(
        out,
        format=format_name,
        verdicts=verdicts,
        pages=pages,
        text=text,
        markdown=markdown,
        words=words,
        names=names,
        since=since,
        overwrite=overwrite,
    )
    if out != STDOUT:
        say(f"Wrote {counted(count, record)} to {out}.")
    if waiting:
        say(f"Left out: {counted(waiting, 'file')} that a scan has listed and not yet classified.")
