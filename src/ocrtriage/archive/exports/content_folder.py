"""A folder with one file for each distinct content, named after its hash and perhaps its original."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePath

from ocrtriage import system
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.ownership import is_replaceable
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.catalog.feed import lost_pages
from ocrtriage.catalog.withholding import withheld_contents
from ocrtriage.errors import OcrtriageError

_HASH_DIGITS, _NAME_BYTES = 16, 120
_HEAD_CHARS, _QUOTED = 1 << 16, re.compile(r'"(?:[^"\\\n]|\\.)*"')
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^[-. ]')


class ContentFolder:
    def __init__(self, out: Path, ending: str, overwrite: bool) -> None:
        self._out, self._ending, self._overwrite = out, ending, overwrite
        self.left: list[Path] = []
        """Files that are in the way, and are not ours to change."""

    @cached_property
    def _named(self) -> dict[str, list[Path]]:
        """The files that are named after an original, by the start of their hash."""
        named, form = (
            defaultdict(list),
            re.compile(rf".+\.([0-9a-f]{{{_HASH_DIGITS}}}){re.escape(self._ending)}"),
        )
        with os.scandir(self._out) as entries:
            for entry in entries:
                if match := form.fullmatch(entry.name):
                    named[match[1]].append(Path(entry.path))
        return named

    def paths(self, sha256: str) -> list[Path]:
        """Where earlier exports may have written a content."""
        named = (
            path for path in self._named.get(sha256[:_HASH_DIGITS], ()) if self._is_as_named(path, sha256)
        )
        return [self._out / f"{sha256}{self._ending}", *named]

    def _is_as_named(self, path: Path, sha256: str) -> bool:
        """Whether it is named after a path in its own front matter. If not, a user gave it that name."""
        try:
            with path.open(encoding="utf-8", errors="replace") as file:
                head = file.read(_HEAD_CHARS).partition("\n---")[0]
            names = [PurePath(json.loads(quoted)).name for quoted in _QUOTED.findall(head)]
        except (OSError, ValueError):
            return False
        return any(path.name == named_after(name, sha256) + self._ending for name in names if name)

    def write(self, sha256: str, content: bytes, name: str | None = None) -> bool:
        """Write a content's file, and say whether it changed. A file that is not ours is left as it is."""
        path = self._out / f"{named_after(name, sha256) if name else sha256}{self._ending}"
        changed = not _holds(path, content)
        if changed:
            if not self._may_change(path):
                return False
            with replacing(path, overwrite=True) as file:
                file.write(content)
        # Where case does not count, two names may be one file.
        self._remove(
            [other for other in self.paths(sha256) if system.exists(other) and not other.samefile(path)]
        )
        return changed

    def remove(self, sha256: str) -> None:
        self._remove(self.paths(sha256))

    def _remove(self, paths: list[Path]) -> None:
        for path in filter(self._may_change, paths):
            path.unlink(missing_ok=True)

    def _may_change(self, path: Path) -> bool:
        """Whether this path may be overwritten or removed. If not, it is added to `left`."""
        if system.is_symlink(path) or not (self._overwrite or is_replaceable(path)):
            self.left.append(path)
            return False
        return True


def named_after(name: str, sha256: str) -> str:
    """Build a file name that every system takes, from `name` and the start of the hash, for namesakes."""
    safe = _UNSAFE.sub("_", name).encode(errors="replace")[:_NAME_BYTES].decode(errors="ignore")
    return f"{safe}.{sha256[:_HASH_DIGITS]}"


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.lstat().st_size == len(content) and system.is_file(path) and path.read_bytes() == content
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
