import sys

import click

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, path_fields
from ocrtriage.archive.search import Hit, count, search, update_index
from ocrtriage.archive.texts import extract_new_text
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.texts import forget_extractions
from ocrtriage.catalog.withholding import release_all
from ocrtriage.cli import options
from ocrtriage.cli.progress import Progress
from ocrtriage.cli.terminal import counted, printable, show, shown_path
from ocrtriage.cli.unsearched import unsearched
from ocrtriage.settings import load_settings
from ocrtriage.text.terms import phrases_of


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option("--phrase", is_flag=True, help="The words must stand together, in this order.")
@click.option(
    "--limit",
    cls=options.Bounded,
    type=click.IntRange(0),
    default=100,
    show_default=True,
    metavar="N",
    help="Pages to show; 0 shows all.",
)
@click.option("--jsonl", is_flag=True, help="Print one JSON object a match.")
@click.option("--rebuild", is_flag=True, help="Extract and index all text anew first.")
@options.password_file
@options.store_protected_text
@options.jobs
@options.catalog
def command(
    words: tuple[str, ...],
    phrase: bool,
    limit: int,
    jsonl: bool,
    rebuild: bool,
    store_protected_text: bool,
    **flags: object,
) -> None:
    """Find pages by their own or their recognised text.

    A page matches if it has all of the WORDS, whatever their case and accents. Quotes and
    operators are plain text. The first search after a scan indexes what is new.

    \b
    Examples:
      ocrtriage search harbour lease
      ocrtriage search --phrase force majeure
    """
    settings, phrases = load_settings(flags), phrases_of(words, as_phrase=phrase)
    with Catalog(settings.catalog) as catalog:
        if rebuild:
            forget_extractions(catalog)
        if store_protected_text and settings.password_file:
            release_all(catalog)
        with Progress() as progress:
            extract_new_text(catalog, settings, progress, store_protected_text=store_protected_text)
            update_index(catalog, progress)
        with catalog.snapshot():
            total = count(catalog, phrases)
            for hit in search(catalog, phrases, limit):
                (_print_json if jsonl else _print)(hit)
            missing = list(unsearched(catalog, settings))
    shown = f" The best {limit:,} are shown; --limit 0 shows all." if 0 < limit < total else ""
    found = f"Found on {counted(total, 'page')}.{shown}" if total else "Found on no page."
    ending = [found if phrases else "Found on no page: only letters and digits are indexed."]
    ending += ["Not searched:", *missing] if missing else ["Every page of every file was searched."]
    show(["", *ending] if total and not jsonl else ending, err=jsonl)


def _print(hit: Hit) -> None:
    for location in hit.locations:
        place = click.style(f"{shown_path(location)}, page {hit.page}:", bold=True)
        show([f"{place} {printable(hit.snippet)}"])


def _print_json(hit: Hit) -> None:
    fields = {"sha256": hit.sha256, "page": hit.page, "snippet": hit.snippet, "text_source": hit.source}
    rows = ({"schema_version": SCHEMA_VERSION, **path_fields(place), **fields} for place in hit.locations)
    write_lines(sys.stdout.buffer, rows)
