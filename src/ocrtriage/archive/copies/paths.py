"""Where a copy goes."""

import hashlib
import os
import re
import secrets
from collections.abc import Collection
from pathlib import Path

from ocrtriage.model.locations import S3_SCHEME, Location

_ELSEWHERE = b"_elsewhere"
NAME_BYTES = 255  # of a file's name; a member's may be longer
_SEPARATORS = b"/" + os.fsencode(os.sep)
_SEPARATOR = re.compile(b"[%s]" % re.escape(_SEPARATORS))
# What an S3 key or a member's name may hold, and a file's name may not.
_FORBIDDEN = re.compile(rb'[\x00-\x1f<>:"|?*]' if os.sep == "\\" else rb"\x00")


def base_for(shared_start: bytes, sources: Collection[bytes]) -> bytes:
    """Choose the folder whose tree copies repeat: a scanned one that holds all files, or else the deepest.

    `shared_start` is the common prefix of all files' paths. The result ends in a separator.
    """
    ends = [match.end() for match in _SEPARATOR.finditer(shared_start)]
    scanned = {source.rstrip(_SEPARATORS) for source in sources}
    folders = [shared_start[:end] for end in ends]
    return next((f for f in folders if f[:-1] in scanned), folders[-1] if folders else b"")


def relative_path(location: Location, base: bytes, *, is_image: bool = False) -> Path:
    """The path of a file's copy within an output folder, which it cannot leave. An image's ends in `.pdf`."""
    uri = bytes(location)
    uri += b".pdf" if is_image and not uri.lower().endswith(b".pdf") else b""
    inside = uri.startswith(base)
    rest = uri[len(base) :] if inside else uri
    rest = b"s3/" + rest.removeprefix(S3_SCHEME) if rest.startswith(S3_SCHEME) else rest
    if not (inside and base):
        rest = rest.lstrip(_SEPARATORS)
    names = [*([] if inside else [_ELSEWHERE]), *_SEPARATOR.split(rest)]
    return Path(*(os.fsdecode(_safe(name)) for name in names))


def aside_path(path: bytes, tag: str | None = None) -> bytes:
    """A new name for a file that must give way to another: `a.pdf` becomes `a~1f0c93d2.pdf`."""
    folder, name = os.path.split(path)
    stem, ending = os.path.splitext(name)  # noqa: PTH122
    name = b"%s~%s%s" % (stem, (tag or secrets.token_hex(4)).encode(), ending)
    return os.path.join(folder, _safe(name))  # noqa: PTH118


def _safe(name: bytes) -> bytes:
    """Escape and shorten an S3 key's or a member's name, so that a file can have it."""
    if name in (b"", b".", b".."):
        return b"%" + name.replace(b".", b"%2E")
    name = _FORBIDDEN.sub(lambda match: b"%%%02X" % match[0][0], name)
    if len(name) <= NAME_BYTES:
        return name
    start, end = (part.decode("utf-8", "ignore").encode() for part in (name[:200], name[-20:]))
    return b"%s~%s~%s" % (start, hashlib.sha256(name).hexdigest()[:16].encode(), end)


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))
