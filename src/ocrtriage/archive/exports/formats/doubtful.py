"""The pages that OCR has not verified, worst first."""

from pathlib import Path

from ocrtriage.archive.exports.formats.csv import write_rows
from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import DOUBTFUL_COLUMNS, doubtful_row
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.doubtful_pages import doubtful_pages
from ocrtriage.errors import UsageError


def write(scope: ExportScope, out: Path) -> int:
    """Write the doubtful pages, as CSV if `out` ends in `.csv` or else JSON Lines, and return how many."""
    if scope.options.verdicts:
        raise UsageError("--verdict does not apply to the doubtful format.")
    rows = map(doubtful_row, doubtful_pages(scope.catalog))
    if out.suffix.lower() == ".csv":
        return write_rows(out, DOUBTFUL_COLUMNS, rows, scope.options.overwrite)
    with replacing(out, overwrite=scope.options.overwrite) as file:
        return write_lines(file, rows)
