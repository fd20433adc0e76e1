"""A folder with a file for each distinct content: front matter, then what `pdf2md` gives."""

from pathlib import Path, PurePath

from ocrtriage import system
from ocrtriage.archive.exports.content_folder import content_folder
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.ownership import checked_markdown
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.markdown import is_withheld
from ocrtriage.text.markdown.records import PageMarkdown, joined

_PROTECTED = "is password-protected, so its text is not written"


def write(scope: ExportScope, out: Path) -> int:
    """Write each content's Markdown file, and return how many changed."""
    options, count = scope.options, 0
    with content_folder(scope, out, ".md") as folder:
        for files in scope.contents():
            sha256 = str(files[0].sha256)
            pages = scope.markdown(sha256)
            if pages is None and is_withheld(scope.catalog, sha256):
                pages = [PageMarkdown.missing(n, _PROTECTED) for n in range(1, files[0].page_count + 1)]
            if pages:
                marked = [page.page for page in pages if page.warning]
                rest = (
                    _field("marked_pages", marked)
                    + b"---\n\n"
                    + joined(pages, page_markers=options.pages).encode()
                )
                # What an earlier export wrote for the same content is worth more than markers.
                rest = (sha256 in scope.failed and _after_paths(folder.paths(sha256))) or rest
                paths = [str(file.location) for file in files]
                content = checked_markdown(_field("page_count", len(pages)) + _field("paths", paths) + rest)
                count += folder.write(sha256, content, PurePath(paths[0]).name if options.names else None)
    return count


def _field(name: str, value: object) -> bytes:
    """Write a line of front matter, with its value as JSON.

    A renderer that knows no front matter must find no tag in a name.
    """
    return name.encode() + b": " + json_line(value).replace(b"<", rb"\u003c").replace(b"](", rb"]\u0028")


def _after_paths(paths: list[Path]) -> bytes:
    """What follows the `paths` field in an earlier export's file, or nothing."""
    earlier = next((path.read_bytes() for path in paths if system.is_file(path)), b"")
    return b"".join(earlier.partition(b"\nmarked_pages: ")[1:])[1:]
