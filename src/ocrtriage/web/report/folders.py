"""Totals by top-level folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from ocrtriage.model.locations import path_text
from ocrtriage.model.records import FileRecord
from ocrtriage.wording import counted, printable

FOLDERS_SHOWN = 30
_SEPARATOR = re.escape(os.fsencode("/" + os.sep))
_UP_TO_A_FOLDER = re.compile(b"(?s).*[%s]" % _SEPARATOR)
_FIRST_FOLDER = re.compile(b"((?:s3://|/)?[^%s]+)[%s]" % (_SEPARATOR, _SEPARATOR))


@dataclass
class Folder:
    files: int = 0
    unclassified: int = 0
    pages: int = 0
    pages_needing_ocr: int = 0


def common_folder(uris: Iterable[bytes]) -> bytes:
    """The deepest folder that holds them all, with its last separator; empty if there is none."""
    found = _UP_TO_A_FOLDER.match(os.path.commonprefix(list(uris)) or b"")  # noqa: RUF071
    return found[0] if found and found[0] not in (b"/", b"s3://") else b""


def by_folder(files: Iterable[FileRecord], root: bytes) -> list[tuple[str, Folder]]:
    """Those with the most pages first. The smallest of very many share a row."""
    folders: defaultdict[bytes, Folder] = defaultdict(Folder)
    for file in files:
        first = _FIRST_FOLDER.match(file.location.uri.removeprefix(root))
        folder = folders[first[1] if first else b""]
        folder.files += 1
        folder.unclassified += not file.verdict.judged
        folder.pages += file.page_count
        folder.pages_needing_ocr += len(file.pages_needing_ocr)
    ranked = sorted(folders.items(), key=lambda item: (-item[1].pages, item[0]))
    rows = [
        (printable(path_text(name)) or "(not in a subfolder)", row) for name, row in ranked[:FOLDERS_SHOWN]
    ]
    if rest := [astuple(row) for _, row in ranked[FOLDERS_SHOWN:]]:
        rows.append((f"({counted(len(rest), 'other folder')})", Folder(*map(sum, zip(*rest, strict=True)))))
    return rows
