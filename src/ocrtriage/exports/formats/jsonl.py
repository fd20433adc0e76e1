"""JSON Lines."""

from pathlib import Path

from ocrtriage.catalog.database import Catalog
from ocrtriage.exports.export import ExportOptions
from ocrtriage.exports.json_lines import write_lines
from ocrtriage.exports.output import replacing
from ocrtriage.exports.rows import rows

EXTENSIONS = (".jsonl", ".ndjson")
ACCEPTS = ("pages",)


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    with replacing(out, overwrite=options.overwrite) as file:
        return write_lines(file, rows(catalog, options))
