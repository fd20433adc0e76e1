"""A folder with one file for each distinct content, named after its hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.ownership import is_replaceable
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.feed import lost_pages
from ocrtriage.catalog.withholding import withheld_contents
from ocrtriage.errors import OcrtriageError


class ContentFolder:
    def __init__(self, out: Path, ending: str, overwrite: bool) -> None:
        self._out, self._ending, self._overwrite = out, ending, overwrite
        self.left: list[Path] = []
        """Files that are in the way, and are not ours to change."""

    def path(self, sha256: str) -> Path:
        return self._out / f"{sha256}{self._ending}"

    def write(self, sha256: str, content: bytes) -> bool:
        """Write a content's file, and say whether it changed. A file that is not ours is left as it is."""
        if _holds(path := self.path(sha256), content) or not self._may_change(path):
            return False
        with replacing(path, overwrite=True) as file:
            file.write(content)
        return True

    def remove(self, sha256: str) -> None:
        if self._may_change(path := self.path(sha256)):
            path.unlink(missing_ok=True)

    def _may_change(self, path: Path) -> bool:
        if path.is_symlink() or not (self._overwrite or is_replaceable(path)):
            self.left.append(path)
            return False
        return True


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.lstat().st_size == len(content) and path.is_file() and path.read_bytes() == content
    except OSError:
        return False


@contextmanager
def content_folder(scope: ExportScope, out: Path, ending: str) -> Iterator[ContentFolder]:
    """Create the folder, for its owner alone, and remove the files of contents gone or locked away."""
    catalog, options = scope.catalog, scope.options
    folder = ContentFolder(out, ending, options.overwrite)
    # Without a choice of verdicts, the export itself replaces these by files without text.
    withheld = withheld_contents(catalog) if options.verdicts else {}
    try:
        out.mkdir(0o700, parents=True, exist_ok=True)
        departed = (sha256 for sha256, pages in lost_pages(catalog) if pages.start == 1)
        for sha256 in chain(departed, withheld):
            folder.remove(sha256)
    except OSError as error:
        raise OcrtriageError(f"{out} cannot be written: {error.strerror}.") from None
    yield folder
    if folder.left:
        raise OcrtriageError(
            f"The export is written, but {len(set(folder.left)):,} of the files in {out} were edited or are"
            f" not ocrtriage's, and were left. The first is {folder.left[0].name}."
            " Move them, or give --overwrite."
        )
