import os
import sys
from pathlib import Path

import click

from ocrtriage.api.documents import Document, Page
from ocrtriage.api.extraction import extract
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row
from ocrtriage.cli import options
from ocrtriage.cli.terminal import say
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import path_text
from ocrtriage.settings import load_settings
from ocrtriage.wording import printable


@click.command("extract")
@click.argument("file")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(("text", "markdown", "json")),
    default="text",
    show_default=True,
    help="What to print.",
)
@click.option("--ocr/--no-ocr", default=True, help="--no-ocr gives native text only.")
@options.language
@options.password_file
@options.jobs
@click.option("--catalog", metavar="DIR", help="Take results from this catalog, and keep them in it.")
def command(file: str, format_name: str, ocr: bool, catalog: str | None, **flags: object) -> None:
    """Print one file's text, with OCR only where it is needed.

    FILE is a PDF, an image, mail, an archive or a document; - is standard input. What could not be
    read is named on standard error.

    \b
    Examples:
      ocrtriage extract fax.tif
      ocrtriage extract contract.pdf --format markdown > contract.md
    """
    settings = load_settings(flags)
    if file != "-" and (Path(file).is_dir() or not Path(file).exists()):
        raise UsageError(f"{file} is not a file. `extract` takes one file, and `scan` takes folders.")
    source = sys.stdin.buffer if file == "-" else file
    document = extract(source, ocr=ocr, catalog=catalog, settings=settings)
    if format_name == "json":
        sys.stdout.buffer.write(json_line({"schema_version": SCHEMA_VERSION, **_document_row(document)}))
    else:
        _write(document.markdown if format_name == "markdown" else document.text)
    sys.stdout.buffer.flush()
    for warning in document.warnings:
        say(printable(warning))
    if not document.verdict.judged:
        sys.exit(1)


def _write(text: str) -> None:
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.expandtabs().split("\n")))
    sys.stdout.buffer.write((text.rstrip("\n") + "\n").encode() if text else b"")


def _document_row(document: Document) -> Row:
    fields = ("verdict", "sha256", "size", "media_type", "damaged", "error", "page_count", "text")
    return {
        "name": document.name and path_text(os.fsencode(document.name)),
        **{name: getattr(document, name) for name in fields},
        "pages": list(map(_page_row, document.pages)),
        "members": list(map(_document_row, document.members)),
    }


def _page_row(page: Page) -> Row:
    fields = ("needs_ocr", "reason", "text", "markdown", "text_source", "language", "outcome", "warning")
    return {"page": page.number, **{name: getattr(page, name) for name in fields}}
