"""Lines for the bulk API of Elasticsearch and OpenSearch: one document for each page of each content."""

from itertools import chain
from pathlib import Path

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.page_text import page_fields, pages_for_index
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row
from ocrtriage.archive.exports.selection import Selection
from ocrtriage.catalog.feed import lost_pages
from ocrtriage.catalog.withholding import withheld_contents

ACCEPTS = ("text", "pages", "markdown", "since")
IMPLIES = {"text": True}
RECORD = "page"
INDEX = "ocrtriage"


def write(selection: Selection, out: Path) -> int:
    count, withheld = 0, {} if selection.changed else withheld_contents(selection.catalog)
    with replacing(out, overwrite=selection.options.overwrite) as file:
        for files in selection.contents():
            sha256 = str(files[0].sha256)
            withheld.pop(sha256, None)  # its documents are replaced by ones without text
            content = {
                "schema_version": SCHEMA_VERSION,
                "sha256": sha256,
                "paths": [str(copy.location) for copy in files],
                "verdict": files[0].verdict,
                "page_count": files[0].page_count,
            }
            for page, fields in pages_for_index(selection, files[0].location, sha256):
                document = content | page_fields(page) | fields
                write_lines(file, [{"index": _address(sha256, page.number)}, document])
                count += 1
        # Last, so that cutting the file after any even number of lines parts no pair.
        locked = ((sha256, range(1, page_count + 1)) for sha256, page_count in withheld.items())
        for sha256, pages in chain(lost_pages(selection.catalog, changed=selection.changed), locked):
            write_lines(file, ({"delete": _address(sha256, page)} for page in pages))
    return count


def _address(sha256: str, page: int) -> Row:
    return {"_index": INDEX, "_id": f"{sha256}-{page}"}
