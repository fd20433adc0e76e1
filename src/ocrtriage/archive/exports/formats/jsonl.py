"""JSON Lines."""

from pathlib import Path

from ocrtriage.archive.exports.export import ExportOptions
from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import rows
from ocrtriage.catalog.database import Catalog

EXTENSIONS = (".jsonl", ".ndjson")
ACCEPTS = ("pages",)


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    with replacing(out, overwrite=options.overwrite) as file:
        return write_lines(file, rows(catalog, options))
