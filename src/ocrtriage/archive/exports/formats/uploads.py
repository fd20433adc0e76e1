"""The pages that left the machine: which, when and to where. JSON Lines."""

from pathlib import Path

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row, path_fields, timestamp
from ocrtriage.archive.exports.selection import Selection
from ocrtriage.catalog.ocr_results import Upload, iter_uploads
from ocrtriage.errors import UsageError

RECORD = "upload"


def write(selection: Selection, out: Path) -> int:
    if selection.options.verdicts:
        raise UsageError("--verdict does not apply to the uploads format.")
    with replacing(out, overwrite=selection.options.overwrite) as file:
        return write_lines(file, map(_row, iter_uploads(selection.catalog)))


def _row(upload: Upload) -> Row:
    return {
        "schema_version": SCHEMA_VERSION,
        **path_fields(upload.location),
        "sha256": upload.sha256,
        "page": upload.page,
        "destination": upload.destination,
        "sent_at": timestamp(upload.sent_at),
    }
