"""CSV that a spreadsheet opens safely."""

import codecs
import csv
import re
from collections.abc import Iterable
from pathlib import Path

from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.records import records
from ocrtriage.archive.exports.rows import CSV_FILE_COLUMNS, CSV_PAGE_COLUMNS, Row
from ocrtriage.archive.exports.selection import ExportScope

_FORMULA = re.compile(r"\s*[=+\-@]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def write(scope: ExportScope, out: Path) -> int:
    """Write a header and a row for each file or page, and return the number of rows."""
    columns = CSV_PAGE_COLUMNS if scope.options.pages else CSV_FILE_COLUMNS
    return write_rows(out, columns + ["change"] * scope.changed, records(scope), scope.options.overwrite)


def write_rows(out: Path, columns: list[str], rows: Iterable[Row], overwrite: bool) -> int:
    """Write the rows as a CSV file with a header, and return their number."""
    count = 0
    with replacing(out, overwrite=overwrite) as file:
        # Excel takes a file without the byte order mark for a legacy encoding. Quotes keep a name in
        # one cell where the spreadsheet also splits at semicolons.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        for row in map(_flat, rows):
            writer.writerow(cell(row.get(column)) for column in columns)
            count += 1
    return count


def _flat(row: Row) -> Row:
    return row | {f"error_{key}": value for key, value in (row.get("error") or {}).items()}


def cell(value: object) -> object:
    """Turn a value into a CSV cell that a spreadsheet cannot take for a formula."""
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), value)
        return "'" + text if _FORMULA.match(text) else text
    return value
