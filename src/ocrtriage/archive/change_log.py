"""The log: one JSON line for each file that ocrtriage writes, moves or removes."""

import os
import time
from functools import partial
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import path_fields, timestamp
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import Location
from ocrtriage.model.progress import FileChange

_LINE_START = b'{"changed_at":'


class ChangeLog:
    def __init__(self, name: str) -> None:
        """Create the log, or check that the file is one. Raises before any work if it cannot be used."""
        self._path = Path(name).expanduser().absolute()
        try:
            if system.is_file(self._path):
                with self._path.open("rb") as file:
                    if not _LINE_START.startswith(file.read(len(_LINE_START))):
                        raise UsageError(f"{name} is not a log of ocrtriage's. Name a new file.")
            self._append(b"")
        except OSError as error:
            raise UsageError(f"The log {name} cannot be written: {error.strerror}.") from None

    def __call__(self, change: FileChange, path: bytes) -> None:
        fields = {"changed_at": timestamp(time.time()), "change": change, **path_fields(Location(path))}
        self._append(json_line(fields))

    def _append(self, line: bytes) -> None:
        # Opened for each line, so that it can be rotated. Private, since it names files.
        with open(self._path, "ab", opener=partial(os.open, mode=0o600)) as file:
            file.write(line)
