"""A folder with one file for each distinct content, named after its hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ocrtriage.archive.exports.output import STDOUT, replacing
from ocrtriage.archive.exports.ownership import is_replaceable
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.texts import departed_contents
from ocrtriage.catalog.withholding import withheld_contents
from ocrtriage.errors import OcrtriageError, UsageError


class ContentFolder:
    def __init__(self, out: Path, ending: str, overwrite: bool) -> None:
        self._out, self._ending, self._overwrite = out, ending, overwrite
        self.left: list[Path] = []
        """Files that are in the way, and are not ours to change."""

    def path(self, sha256: str) -> Path:
        return self._out / f"{sha256}{self._ending}"

    def write(self, sha256: str, content: bytes) -> bool:
        if not self._may_change(path := self.path(sha256)):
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


@contextmanager
def content_folder(
    catalog: Catalog, out: Path, ending: str, what: str, overwrite: bool
) -> Iterator[ContentFolder]:
    """Make it, for its owner alone, and remove the files of contents that have left or been locked away."""
    if out == STDOUT or (out.exists() and not out.is_dir()):
        raise UsageError(f"{what} go into a folder, and {out} is not one.")
    folder = ContentFolder(out, ending, overwrite)
    try:
        out.mkdir(0o700, parents=True, exist_ok=True)
        for sha256, _ in chain(departed_contents(catalog), withheld_contents(catalog).items()):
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
