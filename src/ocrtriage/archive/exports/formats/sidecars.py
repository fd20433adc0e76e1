"""A folder with `{sha256}.json` for each distinct content. `sidecar.schema.json` describes one."""

from contextlib import nullcontext
from pathlib import Path

from ocrtriage.archive.exports.content_folder import content_folder
from ocrtriage.archive.exports.export import ExportOptions
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.page_text import page_fields, text_fields, with_text
from ocrtriage.archive.exports.rows import Row, path_fields, scan_fields
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_contents
from ocrtriage.catalog.texts import stored_pages
from ocrtriage.model.records import FileRecord

ACCEPTS = ("text",)
RECORD = "sidecar"


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    count = 0
    with (
        content_folder(catalog, out, ".json", "Sidecars", options.overwrite) as folder,
        with_text(catalog, options.settings) if options.text else nullcontext(),
    ):
        for files in iter_contents(catalog, options.verdicts):
            count += folder.write(str(files[0].sha256), json_line(_sidecar(catalog, files, options.text)))
    return count


def _sidecar(catalog: Catalog, files: list[FileRecord], text: bool) -> Row:
    places = [path_fields(file.location) for file in files]
    pages = stored_pages(catalog, str(files[0].sha256))
    return {key: value for key, value in scan_fields(files[0]).items() if key not in places[0]} | {
        "paths": [place["path"] for place in places],
        "paths_base64": [place["path_base64"] for place in places],
        "pages": [page_fields(page) | (text_fields(page) if text else {}) for page in pages],
    }
