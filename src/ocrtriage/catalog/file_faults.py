"""What went wrong with single files, and whether the user has been told. None of it is in the summary."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Location

_ITS_FILE = "FROM files WHERE uri = f.uri AND member = f.member"
# A fault of a file in an output folder has no hash.
_IS_CURRENT = f"""(f.sha256 IS NULL AND f.step = 'copy'
    OR EXISTS (SELECT 1 {_ITS_FILE} AND sha256 IS f.sha256 AND NOT missing))"""


class WorkStep(StrEnum):
    SCAN = "scan"
    OCR = "ocr"
    COPY = "copy"
    REPLACE = "replace"


class FileFault(NamedTuple):
    step: WorkStep
    location: Location
    message: str
    pages: tuple[int, ...] = ()
    left_alone: bool = False
    """Nothing failed: a rule keeps the step off this file."""


def current_faults(catalog: Catalog, step: WorkStep) -> Iterator[FileFault]:
    """Yield what this step last met, by path, for the files that are still there with the same content."""
    return _where(catalog, "step = ?", step.value)


def _where(catalog: Catalog, condition: str, *values: str) -> Iterator[FileFault]:
    rows = catalog.db.execute(
        "SELECT step, uri, member, message, pages, left_alone FROM file_faults f"
        f" WHERE {condition} AND {_IS_CURRENT} ORDER BY uri, member",
        values,
    )
    for step, uri, member, message, pages, left_alone in rows:
        numbers = msgspec.json.decode(pages, type=tuple[int, ...])
        yield FileFault(WorkStep(step), Location.stored(uri, member), message, numbers, bool(left_alone))


def store_faults(
    catalog: Catalog,
    step: WorkStep,
    faults: Iterable[FileFault],
    was_tried: Callable[[Location, str | None], bool],
) -> None:
    """Store what a step met, in place of its earlier faults for each file and hash that `was_tried`.

    A fault stays told if it was told for the same content, at this path or at one that the file has left.
    """
    db = catalog.db
    with catalog.transaction(keeps_summary=True):
        rows = [_row(catalog, fault) for fault in faults]
        earlier = db.execute("SELECT uri, member, message, sha256 FROM file_faults WHERE step = ?", (step,))
        db.executemany(
            "DELETE FROM file_faults WHERE uri = ? AND member = ? AND message = ? AND step = ?",
            [
                (*key, step)
                for *key, sha256 in earlier.fetchall()
                if was_tried(Location.stored(*key[:2]), sha256)
            ],
        )
        db.executemany("REPLACE INTO file_faults VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _row(catalog: Catalog, fault: FileFault) -> tuple[object, ...]:
    at, message = fault.location, fault.message.encode(errors="backslashreplace").decode()
    values = {"uri": at.uri, "member": at.chain, "step": fault.step, "message": message}
    found = catalog.db.execute("SELECT sha256 FROM files WHERE uri = :uri AND member = :member", values)
    sha256 = next(found, [None])[0]
    told = catalog.has_row(
        "SELECT 1 FROM file_faults f WHERE told AND step = :step AND message = :message AND ("
        " uri = :uri AND member = :member AND sha256 IS :sha256"
        f" OR sha256 = :sha256 AND NOT EXISTS (SELECT 1 {_ITS_FILE}))",
        values | {"sha256": sha256},
    )
    pages = msgspec.json.encode(fault.pages).decode()
    return fault.step, at.uri, at.chain, message, pages, fault.left_alone, sha256, told
