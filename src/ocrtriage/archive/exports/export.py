"""Choosing a format, and running it."""

import pkgutil
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ocrtriage.archive.exports import formats
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import UsageError
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings


@dataclass(frozen=True)
class ExportOptions:
    verdicts: tuple[Verdict, ...] = ()
    """Empty means all."""
    pages: bool = False
    """One record a page, instead of one a file."""
    text: bool = False
    settings: Settings = field(default_factory=Settings)
    overwrite: bool = False


def format_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(formats.__path__))


def _load(name: str) -> ModuleType:
    return import_module(f"{formats.__name__}.{name}")


def format_for(out: Path) -> str:
    for name in format_names():
        if out.suffix.lower() in getattr(_load(name), "EXTENSIONS", ()):
            return name
    raise UsageError(f"The name {out} does not tell the format. Give --format: {', '.join(format_names())}.")


def export(catalog: Catalog, out: Path, format_name: str, options: ExportOptions) -> tuple[int, str]:
    """Returns how many records were written, and the word for one."""
    module = _load(format_name)
    for flag in ("pages", "text"):
        if getattr(options, flag) and flag not in getattr(module, "ACCEPTS", ()):
            raise UsageError(f"--{flag} does not apply to the {format_name} format.")
    return module.write(catalog, out, options), getattr(module, "RECORD", "page" if options.pages else "file")
