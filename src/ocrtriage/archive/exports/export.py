"""Choosing a format, and running it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ocrtriage import system
from ocrtriage.archive.exports.formats import csv, doubtful, jsonl, markdown, parquet, sidecars
from ocrtriage.archive.exports.output import STDOUT
from ocrtriage.archive.exports.selection import ExportOptions, ExportScope, open_scope
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import count_waiting
from ocrtriage.errors import UsageError

_TEXT_FLAGS = ("pages", "text", "markdown", "since")
_FLAGS = (*_TEXT_FLAGS, "words", "names")


class ExportFormat(NamedTuple):
    write: Callable[[ExportScope, Path], int]
    flags: tuple[str, ...]
    """The options that it accepts."""
    extensions: tuple[str, ...] = ()
    """The endings of a file's name that choose it."""
    record: str | None = None
    """Its word for one record. None if that is a file or, with `pages`, a page."""
    is_folder: bool = False


FORMATS = {
    "bulk": ExportFormat(jsonl.write_bulk, _TEXT_FLAGS, record="page"),
    "csv": ExportFormat(csv.write, ("pages", "since"), (".csv",)),
    "doubtful": ExportFormat(doubtful.write, (), record="doubtful page"),
    "jsonl": ExportFormat(jsonl.write_jsonl, (*_TEXT_FLAGS, "words"), extensions=(".jsonl", ".ndjson")),
    "manifest": ExportFormat(jsonl.write_manifest, ("since",)),
    "markdown": ExportFormat(markdown.write, (*_TEXT_FLAGS, "names"), record="Markdown file", is_folder=True),
    "parquet": ExportFormat(parquet.write, (*_TEXT_FLAGS, "words"), extensions=(".parquet",)),
    "sidecars": ExportFormat(sidecars.write, ("text", "since"), record="sidecar", is_folder=True),
    "uploads": ExportFormat(jsonl.write_uploads, (), record="upload"),
}


class ExportReport(NamedTuple):
    written: int
    record: str
    """The word for one of them."""
    waiting: int
    """Files that were left out, since a scan has listed and not yet classified them."""
    change_token: str
    """For the next export's `since`."""


def export(catalog: Catalog, out: Path, format_name: str | None, options: ExportOptions) -> ExportReport:
    """Write the catalog to `out`, in the named format or else the one that its extension tells."""
    if format_name not in (None, *FORMATS):
        raise UsageError(f"No format is called {format_name!r}. Use {', '.join(FORMATS)}.")
    name = format_name or _format_for(out)
    _check_options(name, out, options)
    if name == "markdown":
        options = replace(options, text=False, markdown=True)
    else:
        options = replace(options, text=options.text or options.markdown or options.words or name == "bulk")
    record = FORMATS[name].record or ("page" if options.pages else "file")
    with open_scope(catalog, options) as scope:
        return ExportReport(
            FORMATS[name].write(scope, out), record, count_waiting(catalog), scope.change_token
        )


def _format_for(out: Path) -> str:
    if out == STDOUT:
        return "jsonl"
    for name, kind in FORMATS.items():
        if out.suffix.lower() in kind.extensions:
            return name
    raise UsageError(f"The name {out} does not tell the format. Give --format: {', '.join(FORMATS)}.")


def _check_options(name: str, out: Path, options: ExportOptions) -> None:
    """Raise if the options or `out` do not suit the format called `name`, or each other."""
    kind = FORMATS[name]
    for flag in _FLAGS:
        if getattr(options, flag) and flag not in kind.flags:
            raise UsageError(f"--{flag} does not apply to the {name} format.")
    if (options.text or options.markdown or options.words) and not (options.pages or kind.record):
        raise UsageError("Text comes a page at a time. Add --pages.")
    if options.since is not None and options.verdicts:
        raise UsageError(
            "--since cannot be used with --verdict: a file that changes its verdict would be lost."
        )
    if kind.is_folder and (out == STDOUT or (system.exists(out) and not system.is_dir(out))):
        raise UsageError(f"The {name} format needs a folder, and {out} is not one.")
