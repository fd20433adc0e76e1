"""A manifest that `scan` takes as a source."""

from pathlib import Path

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_files
from ocrtriage.exports.export import ExportOptions
from ocrtriage.exports.json_lines import write_lines
from ocrtriage.exports.output import replacing
from ocrtriage.exports.rows import Row, path_fields
from ocrtriage.records import FileRecord


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    with replacing(out) as file:
        return write_lines(file, map(_row, iter_files(catalog, options.verdicts)))


def _row(file: FileRecord) -> Row:
    row = path_fields(file.location) | {"sha256": file.sha256, "size": file.size}
    return {key: value for key, value in row.items() if value is not None}
