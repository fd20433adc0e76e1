"""Totals by source, by its top-level folders and by the deeper ones that hold work, with the most first."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import dropwhile
from operator import add
from typing import NamedTuple

from ocrtriage.catalog.open_pages import FileCounts
from ocrtriage.model.locations import path_text
from ocrtriage.sources.source import Source
from ocrtriage.wording import counted, printable

FOLDERS_SHOWN = 30
SOURCES_SHOWN = 20
DEEPER_SHOWN = 20
_SEPARATOR = re.escape(os.fsencode("/" + os.sep))
_UP_TO_A_FOLDER = re.compile(b"(?s).*[%s]" % _SEPARATOR)
_FIRST_FOLDER = re.compile(b"(?:s3://|/)?[^%s]+[%s]" % (_SEPARATOR, _SEPARATOR))
_NO_SOURCE = b""
Folders = dict[bytes, FileCounts]


class FolderRow(NamedTuple):
    name: str
    counts: FileCounts
    is_path: bool = True
    folders: Sequence["FolderRow"] = ()


def by_source(files: Iterable[tuple[bytes, FileCounts]], sources: Iterable[Source]) -> list[FolderRow]:
    """Sum the files' counts into a row for each source, with rows for its folders.

    No source may lie in another. Of very many folders or sources, those with least work share a row.
    """
    by_folder: Folders = {}
    for uri, counts in files:
        _count(by_folder, _folder_of(uri), counts)
    groups = _grouped(by_folder, {source.prefix for source in sources})
    sums = {prefix: total(folders.values()) for prefix, folders in groups.items()}
    ranked = _ranked(sums)
    candidates = (
        (_rank(counts), prefix, name)
        for prefix in ranked[:SOURCES_SHOWN]
        for name, counts in groups[prefix].items()
    )
    shown = {(prefix, name) for _, prefix, name in nsmallest(FOLDERS_SHOWN, candidates)}
    deeper = _deeper_rows(by_folder, {prefix + name: groups[prefix][name] for prefix, name in shown})
    rows = [
        FolderRow(
            _name(prefix) if prefix else "Files named singly or in a manifest",
            sums[prefix],
            bool(prefix),
            _folder_rows(
                groups[prefix], {name: deeper[prefix + name] for source, name in shown if source == prefix}
            ),
        )
        for prefix in ranked[:SOURCES_SHOWN]
    ]
    return rows + _others([sums[prefix] for prefix in ranked[SOURCES_SHOWN:]], "other source")


def total(counts: Iterable[FileCounts]) -> FileCounts:
    return FileCounts(*map(sum, zip(*counts, strict=True)))


def _grouped(by_folder: Folders, prefixes: set[bytes]) -> dict[bytes, Folders]:
    """Sum the counts by each source's prefix, and then by the folder below it."""
    groups: defaultdict[bytes, Folders] = defaultdict(dict)
    for folder, counts in by_folder.items():
        prefix = next((start for start in _lineage(folder) if start in prefixes), _NO_SOURCE)
        _count(groups[prefix], _first_folder(folder, prefix) if prefix else folder, counts)
    if loose := groups.pop(_NO_SOURCE, None):
        root = _folder_of(os.path.commonprefix(list(loose)) or b"")  # noqa: RUF071
        root = b"" if root in (b"/", b"s3://") else root
        for folder, counts in loose.items():
            _count(groups[_NO_SOURCE], root + _first_folder(folder, root) or folder, counts)
    return groups


def _deeper_rows(by_folder: Folders, tops: Folders) -> defaultdict[bytes, list[FolderRow]]:
    """Map each of the `tops` to rows for the folders in it that hold the most work that is left."""
    sums: Folders = {}
    for folder, counts in by_folder.items():
        for path in dropwhile(lambda path: path not in tops, _lineage(folder)):
            _count(sums, path, counts)
    # A row for only the files that lie directly in a folder has nothing below it.
    roots = {path for path, counts in tops.items() if sums.get(path) == counts}
    busy = {
        path: counts
        for path, counts in sums.items()
        if any(_work(counts)) and path not in tops and not roots.isdisjoint(_lineage(path))
    }
    # A folder whose work all lies in one subfolder gives way to that.
    parents = ((_folder_of(path[:-1]), counts) for path, counts in busy.items())
    passed = {parent for parent, counts in parents if _work(sums[parent]) == _work(counts)}
    chosen = _ranked({path: busy[path] for path in busy.keys() - passed})[:DEEPER_SHOWN]
    rows, holders = defaultdict[bytes, list[FolderRow]](list), roots.union(chosen)
    for path in chosen:
        holder = max(holders.intersection(_lineage(path[:-1])), key=len)
        rows[holder].append(FolderRow(_name(path[len(holder) :]), busy[path], folders=rows[path]))
    return rows


def _lineage(folder: bytes) -> Iterator[bytes]:
    """Yield each folder on the way down to this one, with its last separator."""
    return (folder[: separator.end()] for separator in re.finditer(b"[%s]" % _SEPARATOR, folder))


def _work(counts: FileCounts) -> tuple[int, int]:
    """The work that is left: pages that are not yet searchable, and files that are not classified."""
    return counts.open_pages, counts.unclassified


def _count(folders: Folders, name: bytes, counts: FileCounts) -> None:
    folders[name] = FileCounts._make(map(add, folders[name], counts)) if name in folders else counts


def _folder_of(uri: bytes) -> bytes:
    """The folder of a URI, with its last separator."""
    found = _UP_TO_A_FOLDER.match(uri)
    return found[0] if found else b""


def _first_folder(folder: bytes, root: bytes) -> bytes:
    found = _FIRST_FOLDER.match(folder, len(root))
    return found[0] if found else b""


def _rank(counts: FileCounts) -> tuple[int, ...]:
    """A sort key that puts the work that is left before the work that there was."""
    return -counts.open_pages, -counts.unclassified, -counts.pages_for_ocr, -counts.pages


def _ranked(counts: Mapping[bytes, FileCounts]) -> list[bytes]:
    return sorted(counts, key=lambda name: (_rank(counts[name]), name))


def _folder_rows(folders: Folders, shown: Mapping[bytes, list[FolderRow]]) -> list[FolderRow]:
    """Rows for a source's top-level folders, the most work first, and one row that sums the rest.

    `shown` maps the folders that get their own row to the rows below them.
    """
    if not shown or list(folders) == [b""]:
        return []
    rows = [
        FolderRow(_name(name) if name else "Not in a subfolder", folders[name], bool(name), shown[name])
        for name in _ranked({name: folders[name] for name in shown})
    ]
    return rows + _others([counts for name, counts in folders.items() if name not in shown], "other folder")


def _others(rest: list[FileCounts], noun: str) -> list[FolderRow]:
    return [FolderRow(counted(len(rest), noun), total(rest), is_path=False)] if rest else []


def _name(folder: bytes) -> str:
    return printable(path_text(folder[:-1] or folder))
