"""Choosing a format, and running it."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ocrtriage.archive.exports import formats
from ocrtriage.archive.exports.output import STDOUT
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import count_waiting
from ocrtriage.errors import UsageError
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings

FORMATS = ("bulk", "csv", "jsonl", "manifest", "markdown", "parquet", "sidecars", "uploads")
"""Modules of `formats`."""


@dataclass(frozen=True)
class ExportOptions:
    verdicts: tuple[Verdict, ...] = ()
    """Empty means all."""
    pages: bool = False
    """One record a page, instead of one a file."""
    text: bool = False
    settings: Settings = field(default_factory=Settings)
    overwrite: bool = False


class ExportReport(NamedTuple):
    written: int
    record: str
    """The word for one of them."""
    waiting: int
    """Files that were left out, since a scan has listed and not yet classified them."""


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
    for flag in ("pages", "text"):
        if getattr(options, flag) and flag not in getattr(module, "ACCEPTS", ()):
            raise UsageError(f"--{flag} does not apply to the {format_name} format.")
    record = getattr(module, "RECORD", "page" if options.pages else "file")
    return ExportReport(module.write(catalog, out, options), record, count_waiting(catalog))
