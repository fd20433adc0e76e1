"""The formats that are JSON Lines."""

from itertools import chain, groupby
from pathlib import Path

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.records import page_fields, pages_for_index, records
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row, path_fields, timestamp
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.feed import lost_pages
from ocrtriage.catalog.ocr_results import Upload, iter_uploads
from ocrtriage.catalog.withholding import withheld_contents
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import Location
from ocrtriage.model.records import FileRecord

INDEX = "ocrtriage"


def write_jsonl(scope: ExportScope, out: Path) -> int:
    """Write one record for each file or page."""
    with replacing(out, overwrite=scope.options.overwrite) as file:
        return write_lines(file, records(scope))


def write_bulk(scope: ExportScope, out: Path) -> int:
    """Write lines for the bulk API of Elasticsearch and OpenSearch: a document for each distinct page."""
    count, withheld = 0, {} if scope.changed else withheld_contents(scope.catalog)
    with replacing(out, overwrite=scope.options.overwrite) as file:
        for files in scope.contents():
            sha256 = str(files[0].sha256)
            withheld.pop(sha256, None)  # its documents are replaced by ones without text
            content = {
                "schema_version": SCHEMA_VERSION,
                "sha256": sha256,
                "paths": [str(copy.location) for copy in files],
                "verdict": files[0].verdict,
                "page_count": files[0].page_count,
            }
            for page, fields in pages_for_index(scope, files[0].location, sha256):
                document = content | page_fields(page) | fields
                write_lines(file, [{"index": _address(sha256, page.number)}, document])
                count += 1
        # Last, so that cutting the file after any even number of lines parts no pair.
        locked = ((sha256, range(1, page_count + 1)) for sha256, page_count in withheld.items())
        for sha256, pages in chain(lost_pages(scope.catalog, changed=scope.changed), locked):
            write_lines(file, ({"delete": _address(sha256, page)} for page in pages))
    return count


def _address(sha256: str, page: int) -> Row:
    return {"_index": INDEX, "_id": f"{sha256}-{page}"}


def write_manifest(scope: ExportScope, out: Path) -> int:
    """Write a manifest that `scan` takes as a source."""
    with replacing(out, overwrite=scope.options.overwrite) as file:
        by_outermost = groupby(scope.files(), lambda record: record.location.uri)
        return write_lines(file, (_manifest_row(next(records)) for _, records in by_outermost))


def _manifest_row(file: FileRecord) -> Row:
    """The manifest's row for a file. A member stands for its outermost file, since a scan finds members."""
    row = path_fields(Location(file.location.uri))
    row |= {} if file.location.members else {"sha256": file.sha256, "size": file.size}
    return {key: value for key, value in row.items() if value is not None}


def write_uploads(scope: ExportScope, out: Path) -> int:
    """Write the log of pages that left the machine: which, when and to where."""
    if scope.options.verdicts:
        raise UsageError("--verdict does not apply to the uploads format.")
    with replacing(out, overwrite=scope.options.overwrite) as file:
        return write_lines(file, map(_upload_row, iter_uploads(scope.catalog)))


def _upload_row(upload: Upload) -> Row:
    return {
        "schema_version": SCHEMA_VERSION,
        **path_fields(upload.location),
        "sha256": upload.sha256,
        "page": upload.page,
        "destination": upload.destination,
        "sent_at": timestamp(upload.sent_at),
    }
