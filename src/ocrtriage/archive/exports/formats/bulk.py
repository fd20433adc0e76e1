"""Lines for the bulk API of Elasticsearch and OpenSearch: one document for each page of each content."""

from itertools import chain
from pathlib import Path

from ocrtriage.archive.exports.export import ExportOptions
from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.page_text import page_fields, text_fields, with_text
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_contents
from ocrtriage.catalog.texts import departed_contents, stored_pages
from ocrtriage.catalog.withholding import withheld_contents

ACCEPTS = ("text", "pages")  # it always has both
RECORD = "page"
INDEX = "ocrtriage"


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    count, withheld = 0, withheld_contents(catalog)
    with with_text(catalog, options.settings), replacing(out, overwrite=options.overwrite) as file:
        for files in iter_contents(catalog, options.verdicts):
            sha256 = str(files[0].sha256)
            withheld.pop(sha256, None)  # its documents are replaced by ones without text
            content = {
                "schema_version": SCHEMA_VERSION,
                "sha256": sha256,
                "paths": [str(copy.location) for copy in files],
                "verdict": files[0].verdict,
                "page_count": files[0].page_count,
            }
            for page in stored_pages(catalog, sha256):
                document = content | page_fields(page) | text_fields(page)
                write_lines(file, [{"index": _address(sha256, page.number)}, document])
                count += 1
        # Last, so that cutting the file after any even number of lines parts no pair.
        for sha256, page_count in chain(departed_contents(catalog), withheld.items()):
            write_lines(file, ({"delete": _address(sha256, page)} for page in range(1, page_count + 1)))
    return count


def _address(sha256: str, page: int) -> Row:
    return {"_index": INDEX, "_id": f"{sha256}-{page}"}
