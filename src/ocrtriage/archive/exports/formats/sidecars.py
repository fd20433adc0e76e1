"""A folder with `{sha256}.json` for each distinct content. `sidecar.schema.json` describes one."""

from pathlib import Path

from ocrtriage.archive.exports.content_folder import content_folder
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.records import page_fields, text_fields
from ocrtriage.archive.exports.rows import Row, path_fields, scan_fields
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.texts import stored_pages
from ocrtriage.model.records import FileRecord


def write(scope: ExportScope, out: Path) -> int:
    """Write each content's sidecar, and return how many changed."""
    catalog, count = scope.catalog, 0
    with content_folder(scope, out, ".json") as folder:
        for files in scope.contents():
            count += folder.write(
                str(files[0].sha256), json_line(_sidecar(catalog, files, scope.options.text))
            )
    return count


def _sidecar(catalog: Catalog, files: list[FileRecord], text: bool) -> Row:
    places = [path_fields(file.location) for file in files]
    pages = stored_pages(catalog, str(files[0].sha256))
    return {key: value for key, value in scan_fields(files[0]).items() if key not in places[0]} | {
        "paths": [place["path"] for place in places],
        "paths_base64": [place["path_base64"] for place in places],
        "pages": [page_fields(page) | (text_fields(page) if text else {}) for page in pages],
    }
