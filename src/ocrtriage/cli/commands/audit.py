import sys
import textwrap
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from ocrtriage.archive.audit.run import AuditResult, run_audit
from ocrtriage.archive.audit.statement import blind_spots, headline, limits, remarks, statement_of
from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import SCHEMA_VERSION
from ocrtriage.cli import options
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.terminal import next_steps, say, show
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings, load_settings
from ocrtriage.wording import command_line, counted, printable, shown_path

_PAGES_SHOWN = 50


@click.command("audit")
@click.option(
    "--sample",
    cls=options.Bounded,
    type=click.IntRange(1),
    default=300,
    show_default=True,
    metavar="N",
    help="Pages to read.",
)
@options.seed
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.language
@options.password_file
@options.jobs
@options.broker
@options.catalog
def command(sample: int, seed: int | None, as_json: bool, **flags: object) -> None:
    """Measure the miss rate: OCR skipped pages, drawn at random.

    A page is a miss if OCR reads a line's worth of words that its own text lacks. Misses are queued
    for OCR and for review. With none, 300 pages bound the rate at 1%, and 3,000 at 0.1%.

    \b
    Example:
      ocrtriage audit --sample 3000
    """
    settings = load_settings(flags)
    with open_catalog(settings) as catalog, ProgressBar() as progress:
        result = run_audit(catalog, settings, sample, seed, Reporter(progress))
    if result is None:
        say("No page in the catalog is skipped, so there is nothing to audit.")
    if as_json:
        fields = asdict(statement_of(result)) if result else {"population": 0, "sample": 0}
        sys.stdout.buffer.write(json_line({"schema_version": SCHEMA_VERSION, **fields}))
    elif result:
        show(_lines(result, settings))
    if result and result.unchecked:
        raise click.exceptions.Exit(1)


def _lines(result: AuditResult, settings: Settings) -> Iterator[str]:
    """Yield the printed result: the bound, the missed and unchecked pages, and what an audit cannot see."""
    audit = statement_of(result)
    yield click.style(headline(audit), bold=True)
    yield from limits(audit)
    yield from remarks(audit)
    yield f"To draw the same way again: --sample {audit.sample} --seed {audit.seed}"
    for title, pages in (("Missed:", result.misses), ("Not checked:", result.unchecked)):
        if pages:
            yield from ("", title)
        for key, uri, check, *_ in pages[:_PAGES_SHOWN]:
            assert check
            lacks = f"its text lacks {counted(check.missing_words, 'word')}"
            yield f"  {shown_path(uri)}, page {key.page}: {printable(check.error or lacks)}"
            if check.excerpt:
                yield "    " + click.style(printable(check.excerpt), dim=True)
        if len(pages) > _PAGES_SHOWN:
            yield f"  and {len(pages) - _PAGES_SHOWN:,} more: {command_line('status --json', settings)}"
    yield from ("", "What the audit cannot see:")
    for spot in blind_spots(audit):
        yield from textwrap.wrap(spot, 100, initial_indent="  - ", subsequent_indent="    ")
    if result.misses:
        steps = {"review": "look at the misses, which come first", "ocr": "recognise them"}
        yield from next_steps(steps, settings)
