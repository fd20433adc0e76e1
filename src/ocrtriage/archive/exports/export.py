"""Choosing a format, and running it."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ocrtriage.archive.exports import formats
from ocrtriage.archive.exports.options import ExportOptions
from ocrtriage.archive.exports.output import STDOUT
from ocrtriage.archive.exports.selection import selected
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import count_waiting
from ocrtriage.errors import UsageError

FORMATS = ("bulk", "csv", "jsonl", "manifest", "markdown", "parquet", "sidecars", "uploads")
"""Modules of `formats`."""


class ExportReport(NamedTuple):
    written: int
    record: str
    """The word for one of them."""
    waiting: int
    """Files that were left out, since a scan has listed and not yet classified them."""
    change_token: str
    """For the next export's `since`."""


def _load(name: str) -> ModuleType:
    return import_module(f"{formats.__name__}.{name}")


def _format_for(out: Path) -> str:
    if out == STDOUT:
        return "jsonl"
    for name in FORMATS:
        if out.suffix.lower() in getattr(_load(name), "EXTENSIONS", ()):
            return name
    raise UsageError(f"The name {out} does not tell the format. Give --format: {', '.join(FORMATS)}.")


def export(catalog: Catalog, out: Path, format_name: str | None, options: ExportOptions) -> ExportReport:
    if format_name not in (None, *FORMATS):
        raise UsageError(f"No format is called {format_name!r}. Use {', '.join(FORMATS)}.")
    format_name = format_name or _format_for(out)
    module = _load(format_name)
    _check(format_name, module, out, options)
    options = replace(options, text=options.text or options.markdown)
    options = replace(options, **getattr(module, "IMPLIES", {}))
    record = getattr(module, "RECORD", "page" if options.pages else "file")
    with selected(catalog, options) as selection:
        return ExportReport(
            module.write(selection, out), record, count_waiting(catalog), selection.change_token
        )


def _check(format_name: str, module: ModuleType, out: Path, options: ExportOptions) -> None:
    for flag in ("pages", "text", "markdown", "since"):
        if getattr(options, flag) and flag not in getattr(module, "ACCEPTS", ()):
            raise UsageError(f"--{flag} does not apply to the {format_name} format.")
    if (options.text or options.markdown) and not (options.pages or hasattr(module, "RECORD")):
        raise UsageError("Text comes a page at a time. Add --pages.")
    if options.since is not None and options.verdicts:
        raise UsageError(
            "--since cannot be used with --verdict: a file that changes its verdict would be lost."
        )
    if getattr(module, "IS_FOLDER", False) and (out == STDOUT or (out.exists() and not out.is_dir())):
        raise UsageError(f"The {format_name} format needs a folder, and {out} is not one.")
