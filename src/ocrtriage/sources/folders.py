"""Listing a folder: every entry comes out once, as a file or as a notice."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from ocrtriage.formats.file_types import HEADER_WITHIN_BYTES, has_pdf_header
from ocrtriage.model.locations import Entry, Listed, MountPoint, Notice, NoticeKind
from ocrtriage.sources.reading import file_marker

SEPARATOR = os.fsencode(os.sep)
PathTest = Callable[[bytes], bool]


class OwnFiles(NamedTuple):
    """The catalog's files. A listing counts them as one entry."""

    folder: bytes
    has_name: Callable[[str], bool]

    def has(self, path: bytes) -> bool:
        folder, name = os.path.split(path)
        return self.has_name(os.fsdecode(name)) and self.lie_in(folder)

    def lie_in(self, folder: bytes) -> bool:
        """Whether this is the catalog's folder. There need be no catalog."""
        return os.path.isdir(self.folder) and os.path.samefile(folder, self.folder)


def as_prefix(folder: bytes) -> bytes:
    """The folder's path with one final separator, which is how the paths below it start."""
    return folder.rstrip(SEPARATOR) + SEPARATOR


def absolute(path: bytes) -> bytes:
    """Make a path absolute. Links stay as they are named, unless a `..` after one needs them resolved."""
    plain = os.path.abspath(path)
    if b".." in path and (real := os.path.realpath(path)) != os.path.realpath(plain):
        return real
    return plain


def list_path(root: bytes, catalog: OwnFiles, is_left_out: PathTest = lambda path: False) -> Iterator[Listed]:
    """List a file, or a folder and all below it, apart from the catalog's files.

    A file that `is_left_out` is listed too, but never opened.
    """
    try:
        status = os.stat(root)
    except OSError as error:
        yield _unlisted(root, error)
        return
    if not stat.S_ISDIR(status.st_mode):
        own = catalog.has(root)
        yield Notice(root, NoticeKind.CATALOG) if own else _file(root, status, is_left_out)
        return
    if os.path.ismount(os.path.realpath(root)):
        yield MountPoint(root)
    yield from _FolderWalk(root, catalog, is_left_out).run(status.st_dev)


class _FolderWalk:
    def __init__(self, root: bytes, catalog: OwnFiles, is_left_out: PathTest) -> None:
        self._root = root
        self._catalog = catalog
        self._is_left_out = is_left_out
        self._trees = {as_prefix(os.path.realpath(root))}
        """The real paths of the root, and of the links that were followed."""
        self._folders: list[tuple[bytes, int]] = []
        self._links: list[tuple[bytes, int]] = []

    def run(self, device: int) -> Iterator[Listed]:
        """Yield all that lies below the root. Links to folders are followed last."""
        self._folders.append((self._root, device))
        while self._folders or self._links:
            if not self._folders:
                yield from self._follow_links()
                continue
            folder, device = self._folders.pop()
            try:
                if is_catalog := self._catalog.lie_in(folder):
                    yield Notice(folder, NoticeKind.CATALOG)
                with os.scandir(folder) as items:
                    for item in items:
                        if is_catalog and self._catalog.has(item.path):
                            continue
                        if listed := self._look_at(item, device):
                            yield listed
            except OSError as error:
                yield _unlisted(folder, error)

    def _look_at(self, item: os.DirEntry[bytes], device: int) -> Listed | None:
        """Sort one entry of a folder: return a file or a notice, or queue a folder or a link to one."""
        path = item.path
        try:
            status = os.stat(path)
        except OSError as error:
            if item.is_symlink() and error.errno in (errno.ENOENT, errno.ELOOP, errno.ENOTDIR):
                return Notice(path, NoticeKind.BROKEN_LINK)
            if error.errno == errno.ENOENT:
                return Notice(path, NoticeKind.VANISHED)
            return Entry(path, None) if item.is_file(follow_symlinks=False) else _unlisted(path, error)
        if not stat.S_ISDIR(status.st_mode):
            return _file(path, status, self._is_left_out)
        if item.is_symlink():
            self._links.append((path, status.st_dev))
        elif len(self._trees) > 1 and as_prefix(os.path.realpath(path)) in self._trees:
            return Notice(path, NoticeKind.FOLDER_LINK)
        else:
            self._folders.append((path, status.st_dev))
        return MountPoint(path) if status.st_dev != device else None

    def _follow_links(self) -> Iterator[Notice]:
        """Queue the linked folders, and yield a notice for each that loops or repeats.

        They go in order of name, so that a folder with two links has the same path on every run.
        """
        links, self._links = sorted(self._links), []
        for link, device in links:
            target = as_prefix(os.path.realpath(link))
            leads_up = any(
                as_prefix(os.path.realpath(path)).startswith(target)
                for path in (self._root, os.path.dirname(link))
            )
            if leads_up or self._is_in_a_tree(target):
                yield Notice(link, NoticeKind.FOLDER_LINK)
            else:
                self._trees.add(target)
                self._folders.append((link, device))

    def _is_in_a_tree(self, folder: bytes) -> bool:
        starts = accumulate(name + SEPARATOR for name in folder.split(SEPARATOR)[:-1])
        return not self._trees.isdisjoint(starts)


def _file(path: bytes, status: os.stat_result, is_left_out: PathTest) -> Listed:
    """Return a file's entry, or a notice if it is a special file or macOS metadata."""
    if not stat.S_ISREG(status.st_mode):
        return Notice(path, NoticeKind.SPECIAL_FILE)
    name = os.path.basename(path)
    if (name.startswith(b"._") or name == b".DS_Store") and not (is_left_out(path) or _could_be_pdf(path)):
        return Notice(path, NoticeKind.MAC_METADATA)
    return Entry(path, file_marker(status), status.st_size)


def _could_be_pdf(path: bytes) -> bool:
    """Whether the file has a PDF header, or cannot be read to tell."""
    try:
        with open(path, "rb") as file:
            return has_pdf_header(file.read(HEADER_WITHIN_BYTES))
    except OSError:
        return True


def _unlisted(path: bytes, error: OSError) -> Notice:
    return Notice(path, NoticeKind.UNLISTED, error.strerror or str(error))
