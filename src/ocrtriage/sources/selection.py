"""Which files the user's globs leave out: `--include`, `--exclude` and the setting `exclude`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import translate
from functools import lru_cache, partial
from glob import escape
from unicodedata import normalize

from ocrtriage.errors import UsageError
from ocrtriage.model.locations import S3_SCHEME
from ocrtriage.sources.folders import as_prefix

NO_FOLDER = b"/"
"""As a source's folder, it makes every name in a path count."""


class Selection:
    """Tells which files the user's globs leave out.

    A glob matches a file if it matches the end of its path, or of a folder that it is in.

    Each method's `prefix` is the source's folder. The names above it count for the `setting`, which belongs
    to no source. Otherwise they count only for a glob that spells them all.
    """

    def __init__(
        self, include: Sequence[str] = (), exclude: Sequence[str] = (), setting: Sequence[str] = ()
    ) -> None:
        self._include = _Globs(map(_tidy, include))
        self._exclude, self._setting = (_Globs(_readings(globs)) for globs in (exclude, setting))
        self._real_folder = lru_cache(maxsize=4096)(os.path.realpath)

    def __bool__(self) -> bool:
        return bool(self._include or self._exclude or self._setting)

    def takes(self, uri: bytes, prefix: bytes) -> bool:
        """Whether the globs take this file in, by its name alone."""
        is_included = not self._include or self._include.match(uri, prefix)
        return is_included and not self._names(uri, prefix)

    def leaves_out(self, uri: bytes, prefix: bytes) -> bool:
        """Whether the globs leave this file out, by its name or by where links lead it."""
        return not self.takes(uri, prefix) or self._names_its_target(uri, prefix)

    def within(self, prefix: bytes) -> Callable[[bytes], bool]:
        """`leaves_out`, for the files of one source."""
        return partial(self.leaves_out, prefix=prefix)

    def leaves_out_all_of(self, folder: bytes, prefix: bytes) -> bool:
        """Whether an exclusion matches the folder.

        One that matches no include may still hold files that do.
        """
        return self._names(folder, prefix) or self._names_its_target(folder, prefix)

    def _names(self, uri: bytes, prefix: bytes) -> bool:
        """Whether an exclusion matches this path."""
        return self._exclude.match(uri, prefix) or self._setting.match(uri, NO_FOLDER)

    def _names_its_target(self, uri: bytes, prefix: bytes) -> bool:
        """Whether an exclusion matches the path with its links resolved."""
        if uri.startswith(S3_SCHEME) or not (self._exclude or self._setting):
            return False
        folder, name = os.path.split(uri)
        is_link = os.path.islink(uri)
        real = os.path.realpath(uri) if is_link else as_prefix(self._real_folder(folder)) + name
        return real != uri and self._names(real, as_prefix(self._real_folder(prefix)))


class _Globs:
    def __init__(self, globs: Iterable[str]) -> None:
        # Paths are matched with a slash at each end, so that a glob takes only whole names.
        self._patterns = [
            (absolute, re.compile(translate(f"{glob}/*" if absolute else f"*/{glob}/*"), re.IGNORECASE))
            for glob in dict.fromkeys(glob.replace("/**/", "/*") for glob in globs)
            for absolute in [bool(re.match(r"/|\w+:/", glob))]
        ]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, uri: bytes, prefix: bytes) -> bool:
        """Whether a glob matches the path. A relative glob sees only the part below `prefix`."""
        if not self._patterns:
            return False
        path, folder = _plain(os.fsdecode(uri)) + "/", _plain(os.fsdecode(prefix))
        if path == folder:  # the source is this file
            start = path.rfind("/", 0, -1)
        else:
            start = len(folder) - 1 if path.startswith(folder) else path.find("/")
        return any(pattern.match(path, 0 if absolute else start) for absolute, pattern in self._patterns)


def _plain(text: str) -> str:
    return normalize("NFC", text).replace(os.sep, "/")


def _tidy(given: str) -> str:
    """Normalise a user's glob. Raises UsageError if nothing is left of it."""
    if not (glob := _plain(given).strip().removeprefix("./").removeprefix("**/").rstrip("/")):
        raise UsageError(f"{given!r} is not a glob that could match a file.")
    return glob


def _readings(excludes: Iterable[str]) -> Iterator[str]:
    """Yield every glob that each may mean, since an exclusion that matches nothing would fail silently."""
    for glob in map(_tidy, excludes):
        meant = [glob, _plain(os.path.expanduser(glob))] if glob.startswith("~/") else [glob]
        if os.path.isabs(meant[-1]):
            meant.append(_plain(os.path.realpath(meant[-1])))
        yield from meant
        yield from (escape(name) for name in meant if "[" in name)  # as in `Hold [2020]`
