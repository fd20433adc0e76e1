"""JSON Lines."""

from pathlib import Path

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.records import records
from ocrtriage.archive.exports.selection import Selection

EXTENSIONS = (".jsonl", ".ndjson")
ACCEPTS = ("pages", "text", "markdown", "since")


def write(selection: Selection, out: Path) -> int:
    with replacing(out, overwrite=selection.options.overwrite) as file:
        return write_lines(file, records(selection))
