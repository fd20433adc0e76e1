"""A folder with `{sha256}.md` for each distinct content: front matter, then what `pdf2md` gives."""

from pathlib import Path

from ocrtriage.archive.exports.content_folder import content_folder
from ocrtriage.archive.exports.export import ExportOptions
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.ownership import checked_markdown
from ocrtriage.archive.exports.rows import path_fields
from ocrtriage.archive.markdown import Converted, convert_catalog
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import OcrtriageError
from ocrtriage.text.markdown.records import joined

ACCEPTS = ("pages", "text")
RECORD = "Markdown file"


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    count, failures = 0, []
    with content_folder(catalog, out, ".md", "Markdown files", options.overwrite) as folder:
        for content in convert_catalog(catalog, options.verdicts, options.settings):
            sha256 = str(content.files[0].sha256)
            if content.problem:
                failures.append(f"{content.files[0].location}: {content.problem}")
            # What an earlier export wrote for the same content is worth more than markers.
            if not (content.problem and folder.path(sha256).exists()):
                markdown = joined(content.pages, page_markers=options.pages).encode()
                count += folder.write(sha256, checked_markdown(_front_matter(content), markdown))
    if failures:
        raise OcrtriageError(
            f"The export is written, but {len(failures):,} of the files could not be converted in full."
            f" The first is {failures[0]}."
        )
    return count


def _front_matter(content: Converted) -> bytes:
    """YAML whose values are JSON. A renderer that knows no front matter must find no tag in a name."""
    fields = {
        "page_count": len(content.pages),
        "paths": [path_fields(file.location)["path"] for file in content.files],
        "marked_pages": [page.page for page in content.pages if page.warning],
    }
    lines = b"".join(name.encode() + b": " + json_line(value) for name, value in fields.items())
    return lines.replace(b"<", rb"\u003c").replace(b"](", rb"]\u0028")
