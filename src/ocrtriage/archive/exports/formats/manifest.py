"""A manifest that `scan` takes as a source."""

from itertools import groupby
from pathlib import Path

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import Row, path_fields
from ocrtriage.archive.exports.selection import Selection
from ocrtriage.model.locations import Location
from ocrtriage.model.records import FileRecord

ACCEPTS = ("since",)


def write(selection: Selection, out: Path) -> int:
    with replacing(out, overwrite=selection.options.overwrite) as file:
        by_outermost = groupby(selection.files(), lambda record: record.location.uri)
        return write_lines(file, (_row(next(records)) for _, records in by_outermost))


def _row(file: FileRecord) -> Row:
    """A scan finds members by itself, so a member stands for the file that holds it."""
    row = path_fields(Location(file.location.uri))
    row |= {} if file.location.members else {"sha256": file.sha256, "size": file.size}
    return {key: value for key, value in row.items() if value is not None}
