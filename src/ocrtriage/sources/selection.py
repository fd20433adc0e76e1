"""`--include` and `--exclude`."""

import os
import re
from collections.abc import Sequence
from fnmatch import translate
from unicodedata import normalize

from ocrtriage.errors import UsageError


class Selection:
    """A glob matches a file if it matches the end of its path, or of a folder that it is in."""

    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._include, self._exclude = _compiled(include), _compiled(exclude)

    def __bool__(self) -> bool:
        return bool(self._include or self._exclude)

    def takes(self, uri: bytes, prefix: bytes) -> bool:
        """`prefix` is the source's folder. The names above it count only for a glob that spells them all."""
        path, folder = (_plain(os.fsdecode(name)) for name in (uri, prefix))
        names = path.split("/")
        first = (
            folder.count("/") if path.startswith(folder) else len(names) - 1 if folder == path + "/" else 1
        )
        spans = [
            "/".join(names[start:end])
            for end in range(first + 1, len(names) + 1)
            for start in range(first, end)
        ]
        whole = ["/".join(names[:end]) for end in range(1, len(names) + 1)]

        def matches(globs: list[tuple[bool, re.Pattern[str]]]) -> bool:
            return any(any(map(glob.match, whole if absolute else spans)) for absolute, glob in globs)

        return (not self._include or matches(self._include)) and not matches(self._exclude)


def _plain(text: str) -> str:
    return normalize("NFC", text).replace(os.sep, "/")


def _compiled(globs: Sequence[str]) -> list[tuple[bool, re.Pattern[str]]]:
    compiled = []
    for given in globs:
        if not (glob := _plain(given).strip().removeprefix("./").removeprefix("**/").rstrip("/")):
            raise UsageError(f"{given!r} is not a glob that could match a file.")
        absolute = bool(re.match(r"/|\w+:/", glob))
        compiled.append((absolute, re.compile(translate(glob.replace("/**/", "/*")), re.IGNORECASE)))
    return compiled
