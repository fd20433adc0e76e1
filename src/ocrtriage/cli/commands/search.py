import os
import sys

import click

from ocrtriage.api.archive import Archive
from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row, path_fields
from ocrtriage.archive.search import Hit
from ocrtriage.cli import options
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.terminal import show
from ocrtriage.settings import load_settings
from ocrtriage.text.terms import phrases_of
from ocrtriage.wording import counted, printable, shown_path


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option("--phrase", is_flag=True, help="The words must stand together, in this order.")
@click.option("--prefix", is_flag=True, help="Also find longer words that start with these.")
@click.option("--any", "any_of", is_flag=True, help="One of the words is enough.")
@click.option("--fuzzy", is_flag=True, help="Also find words that differ by a few letters.")
@click.option(
    "--near", type=click.IntRange(0), metavar="N", help="At most N words lie between the first and the last."
)
@click.option(
    "--not", "excluded", multiple=True, metavar="WORD", help="Leave out pages that have it. Can be repeated."
)
@click.option("--in", "within", multiple=True, metavar="FOLDER", help="Search only there. Can be repeated.")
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
@click.option("--boxes", is_flag=True, help="Like --jsonl, with the boxes of the words on their page.")
@click.option("--image", metavar="DIR", help="Draw each page that is shown there, with the words marked.")
@click.option("--rebuild", is_flag=True, help="Extract and index all text anew first.")
@options.password_file
@options.store_protected_text
@options.jobs
@options.catalog
def command(
    words: tuple[str, ...],
    phrase: bool,
    prefix: bool,
    any_of: bool,
    fuzzy: bool,
    near: int | None,
    excluded: tuple[str, ...],
    within: tuple[str, ...],
    limit: int,
    jsonl: bool,
    boxes: bool,
    image: str | None,
    rebuild: bool,
    store_protected_text: bool,
    **flags: object,
) -> None:
    """Find pages by their text and comments, and files by their names.

    A page matches if it has all of the WORDS, whatever their case and accents. Quotes and
    operators are plain text. Pages where OCR may have misread them come after, and are marked.
    The first search after a scan indexes what is new.

    \b
    Examples:
      ocrtriage search harbour lease
      ocrtriage search --phrase force majeure
      ocrtriage search --prefix terminat --not draft --in archive/leases
      ocrtriage search --fuzzy --near 5 Lindqvist deposit --image hits
    """
    with ProgressBar() as progress:
        found = Archive(settings=load_settings(flags), progress=progress).search(
            words,
            phrase=phrase,
            prefix=prefix,
            any=any_of,
            fuzzy=fuzzy,
            near=near,
            not_=excluded,
            in_=within,
            limit=limit,
            boxes=boxes,
            image=image,
            rebuild=rebuild,
            store_protected_text=store_protected_text,
        )
    jsonl |= boxes
    undrawn = 0
    for hit in found:
        undrawn += not (hit.image or hit.in_name)
        if jsonl:
            _print_json(hit, boxes, image is not None)
        else:
            _print(hit)
    total, missing = found.total, [f"  {gap.description}" for gap in found.unsearched]
    shown = f" The best {limit:,} are shown; --limit 0 shows all." if 0 < limit < total else ""
    widened = f", {found.widened:,} of them with another spelling" if found.widened else ""
    count = f"Found on {counted(total, 'page')}{widened}.{shown}" if total else "Found on no page."
    ending = [count if phrases_of(words) else "Found on no page: only letters and digits are indexed."]
    if found.names:
        more = f" The first {limit:,} are shown." if 0 < limit < found.names else ""
        ending += [f"Found in the name alone of {counted(found.names, 'file')}.{more}"]
    if image is not None and undrawn:
        causes = "text only, out of reach, or locked (give --password-file and --store-protected-text)"
        ending += [f"No picture of {counted(undrawn, 'page')}: {causes}."]
    ending += ["Not searched:", *missing] if missing else ["Every page of every file was searched."]
    show(["", *ending] if (total or found.names) and not jsonl else ending, err=jsonl)


def _print(hit: Hit) -> None:
    where = "name" if hit.in_name else f"page {hit.page}{', comment' * hit.in_comment}"
    if hit.widened:
        where += f""", as {" and ".join(f'"{each}"' for each in hit.matched) or "another spelling"}"""
    place = click.style(f"{shown_path(hit.location)}, {where}:", bold=True)
    show([f"{place} {printable(hit.snippet)}"])
    if hit.image:
        show([f"  {printable(str(hit.image))}"])


def _print_json(hit: Hit, boxes: bool, image: bool) -> None:
    fields: Row = {
        "sha256": hit.sha256,
        "page": hit.page,
        "snippet": hit.snippet,
        "text_source": hit.text_source,
    }
    fields |= {"in_name": hit.in_name, "in_comment": hit.in_comment}
    fields |= {"widened": hit.widened, "matched": hit.matched}
    fields |= {"boxes": hit.boxes} if boxes else {}
    fields |= (
        {"image": hit.image and os.fsencode(hit.image).decode(errors="backslashreplace")} if image else {}
    )
    write_lines(
        sys.stdout.buffer, [{"schema_version": SCHEMA_VERSION, **path_fields(hit.location), **fields}]
    )
