"""Where a copy goes, and how it gets there."""

import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ocrtriage.errors import OcrtriageError
from ocrtriage.locations import S3_SCHEME, Location, path_text

PARTS_FOLDER = ".ocrtriage-parts"
_ELSEWHERE = b"_elsewhere"
_NAME_BYTES = 255  # of a file's name; a member's may be longer
_SEPARATORS = b"/" + os.fsencode(os.sep)
_SEPARATOR = re.compile(b"[%s]" % re.escape(_SEPARATORS))
# What an S3 key or a member's name may hold, and a file's name may not.
_FORBIDDEN = re.compile(rb'[\x00-\x1f<>:"|?*]' if os.sep == "\\" else rb"\x00")


def base_for(shared_start: bytes, sources: Collection[str]) -> bytes:
    """The folder to mirror, with its final separator: the scanned one that holds all files, if any does."""
    ends = [match.end() for match in _SEPARATOR.finditer(shared_start)]
    scanned = {source.rstrip(os.fsdecode(_SEPARATORS)) for source in sources}
    folders = [shared_start[:end] for end in ends]
    return next((f for f in folders if path_text(f[:-1]) in scanned), folders[-1] if folders else b"")


def relative_path(location: Location, base: bytes, *, is_image: bool = False) -> Path:
    """A path that cannot leave the folder that it is joined to. An image's copy is a PDF, and named so."""
    uri = bytes(location)
    uri += b".pdf" if is_image and not uri.lower().endswith(b".pdf") else b""
    inside = uri.startswith(base)
    rest = uri[len(base) :] if inside else uri
    rest = b"s3/" + rest.removeprefix(S3_SCHEME) if rest.startswith(S3_SCHEME) else rest
    if not (inside and base):
        rest = rest.lstrip(_SEPARATORS)
    names = [*([] if inside else [_ELSEWHERE]), *_SEPARATOR.split(rest)]
    return Path(*(os.fsdecode(_safe(name)) for name in names))


def _safe(name: bytes) -> bytes:
    if name in (b"", b".", b"..", PARTS_FOLDER.encode()):
        return b"%" + name.replace(b".", b"%2E")
    name = _FORBIDDEN.sub(lambda match: b"%%%02X" % match[0][0], name)
    if len(name) <= _NAME_BYTES:
        return name
    start, end = (part.decode("utf-8", "ignore").encode() for part in (name[:200], name[-20:]))
    return b"%s~%s~%s" % (start, hashlib.sha256(name).hexdigest()[:16].encode(), end)


def marker_of(path: Path) -> str | None:
    """None if nothing is there."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_size}:{status.st_mtime_ns}"


def publish(
    copy: BinaryIO, folder: Path, relative: Path, original: Path | None, inner_names: int = 0
) -> None:
    """Put a whole copy in its place, no easier to read than the original; with none, private.

    For a member, `original` is the outermost file, and `inner_names` counts the names that follow its own.
    """
    _make_folders(folder, relative, original, inner_names)
    with tempfile.NamedTemporaryFile(dir=folder / PARTS_FOLDER, delete=False) as part:
        copy.seek(0)
        shutil.copyfileobj(copy, part)
        part.flush()
        os.fsync(part.fileno())
    if original:
        shutil.copystat(original, part.name)
        _match_access(original, Path(part.name))
    Path(part.name).replace(folder / relative)


def _make_folders(folder: Path, relative: Path, original: Path | None, inner_names: int) -> None:
    for level, parent in reversed(list(enumerate(relative.parents[:-1]))):
        path = folder / parent
        with suppress(FileExistsError):
            path.mkdir(0o700)
            if original and level < inner_names:  # it shows members' names, so it is for the file's readers
                _match_access(original, path, at_least=0o700)
                readers = path.stat().st_mode & 0o044
                path.chmod(0o700 | readers | readers >> 2)
            elif original and level - inner_names < len(original.parents):
                _match_access(original.parents[level - inner_names], path, at_least=0o700)
        if not path.resolve().is_relative_to(folder):
            raise OcrtriageError(f"{path} is a link that leads out of {folder}")


def _match_access(original: Path, copy: Path, at_least: int = 0) -> None:
    wanted = original.stat()
    if hasattr(os, "chown"):
        for owner in (wanted.st_uid, -1):  # only root may give a file away
            with suppress(OSError):
                os.chown(copy, owner, wanted.st_gid)
                break
    other_group = stat.S_IRWXG if copy.stat().st_gid != wanted.st_gid else 0
    copy.chmod((wanted.st_mode & 0o777 & ~other_group) | at_least)
