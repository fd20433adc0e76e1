"""Private temporary folders, in which copies and backups are written before they take their places."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.catalog import copies
from ocrtriage.catalog.database import Catalog
from ocrtriage.system import make_private_folder, remove_file

_PART_NAME = re.compile(r"[0-9a-f]{32}\.part")


@contextmanager
def parts_folder(catalog: Catalog, within: Path) -> Iterator[Path]:
    """Create a private folder in `within` for files that are being written, and remove it afterwards."""
    folder = within / f".ocrtriage-{secrets.token_hex(8)}"
    copies.store_folder(catalog, bytes(folder), temporary=True)
    try:
        make_private_folder(folder)
        yield folder
    finally:
        remove_parts(catalog)


def new_part(parts_folder: Path) -> Path:
    return parts_folder / f"{secrets.token_hex(16)}.part"


def remove_parts(catalog: Catalog) -> None:
    """Remove all temporary folders and their unfinished files, also those that a killed run left."""
    for folder in map(as_path, copies.temporary_folders(catalog)):
        with suppress(OSError):
            if system.is_dir(folder) and not system.is_symlink(folder):
                for part in folder.iterdir():
                    if _PART_NAME.fullmatch(part.name):
                        remove_file(part)
                folder.rmdir()
            if system.exists(folder.parent):
                copies.drop_folder(catalog, bytes(folder))
