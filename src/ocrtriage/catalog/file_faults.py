"""What went wrong with single files, and whether the user has been told. None of it is in the summary."""

from collections.abc import Callable, Container, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Location, Remark

WasTried = Callable[[Location, str | None], bool]
"""Whether a step has tried the file at this location, which had this hash."""
_KEY = "uri, member, step, message"
_ITS_FILE = "FROM files WHERE uri = f.uri AND member = f.member"
# A fault of a file in an output folder has no hash.
_IS_CURRENT = f"""(f.sha256 IS NULL AND f.step = 'copy'
    OR EXISTS (SELECT 1 {_ITS_FILE} AND sha256 IS f.sha256 AND NOT missing))"""


class WorkStep(StrEnum):
    SCAN = "scan"
    OCR = "ocr"
    COPY = "copy"
    REPLACE = "replace"
    INDEX = "index"


class FileFault(NamedTuple):
    step: WorkStep
    location: Location
    message: str
    pages: tuple[int, ...] = ()
    left_alone: bool = False
    """Nothing failed: a rule keeps the step off this file."""


def current_faults(catalog: Catalog, step: WorkStep) -> Iterator[FileFault]:
    """Yield what this step last met, for the files that are still there with the same content."""
    return _where(catalog, "step = ?", step.value)


def untold_faults(catalog: Catalog, step: WorkStep | None = None) -> list[FileFault]:
    """The faults that the user has not been told of. A damaged file comes once, whichever steps fail."""
    of_a_scan = "SELECT 1 FROM file_faults WHERE uri = f.uri AND member = f.member AND step = 'scan'"
    is_new = f"NOT told AND (step = 'scan' OR NOT EXISTS ({of_a_scan} AND sha256 = f.sha256))"
    return list(_where(catalog, f"{is_new} AND step = coalesce(?, step)", step))


def mark_told(catalog: Catalog, *steps: WorkStep) -> None:
    """Record that the user has been told of these steps' faults, or of all steps'."""
    with catalog.transaction(keeps_summary=True):
        query = "UPDATE file_faults SET told = 1 WHERE NOT told AND step = ?"
        catalog.db.executemany(query, zip(steps or WorkStep))


def failed_contents(catalog: Catalog, step: WorkStep) -> set[str]:
    """The contents on which this step failed when it last tried."""
    query = f"SELECT sha256 FROM file_faults f WHERE step = ? AND NOT left_alone AND {_IS_CURRENT}"
    return {sha256 for (sha256,) in catalog.db.execute(query, (step,)) if sha256}


def met_by_scans(catalog: Catalog, since_run: int) -> Iterator[tuple[str | None, Remark]]:
    """Yield the error code and remark for each file that scans from `since_run` on could not read in full.

    A file of an unsupported kind is no fault, unless an extra would read it.
    """
    rows = catalog.db.execute(
        """SELECT uri, member, error_code, error_message, (SELECT json_group_array(number) FROM pages
               WHERE analysis = f.analysis AND reason = 'unreadable')
           FROM files f WHERE seen_run >= ? AND NOT missing AND (
               verdict != 'UNSUPPORTED' AND error_code NOT NULL OR error_code = 'missing_extra'
               OR damaged OR analysis IN (SELECT analysis FROM tallies WHERE reason = 'unreadable'))""",
        (since_run,),
    )
    for uri, member, code, message, pages in rows:
        numbers = msgspec.json.decode(pages, type=tuple[int, ...])
        yield code, Remark(Location.stored(uri, member), message or "it is damaged", numbers)


def _where(catalog: Catalog, condition: str, *values: str | None) -> Iterator[FileFault]:
    """Yield the faults that meet an SQL condition, of files that still have the same content."""
    rows = catalog.db.execute(
        "SELECT step, uri, member, message, pages, left_alone FROM file_faults f"
        f" WHERE {condition} AND {_IS_CURRENT} ORDER BY left_alone, uri, member",
        values,
    )
    for step, uri, member, message, pages, left_alone in rows:
        numbers = msgspec.json.decode(pages, type=tuple[int, ...])
        yield FileFault(WorkStep(step), Location.stored(uri, member), message, numbers, bool(left_alone))


def tried(only: Container[str] | None, skipped: Container[str] = ()) -> WasTried:
    """Build the test for a step that took the contents in `only`, or all, except the `skipped` ones."""
    return lambda _, sha256: (only is None or sha256 in only) and sha256 not in skipped


def store_faults(catalog: Catalog, step: WorkStep, faults: Iterable[FileFault], was_tried: WasTried) -> None:
    """Store what a step met, in place of its earlier faults for each file that it tried.

    A fault stays told if it was told for the same content, at this path or at one that the file has left.
    """
    db = catalog.db
    with catalog.transaction(keeps_summary=True):
        rows = [_row(catalog, fault) for fault in faults]
        earlier = db.execute("SELECT uri, member, message, sha256 FROM file_faults WHERE step = ?", (step,))
        for uri, member, message, sha256 in earlier.fetchall():
            if was_tried(Location.stored(uri, member), sha256):
                db.execute(
                    f"DELETE FROM file_faults WHERE ({_KEY}) = (?, ?, ?, ?)", (uri, member, step, message)
                )
        db.executemany("REPLACE INTO file_faults VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _row(catalog: Catalog, fault: FileFault) -> tuple[object, ...]:
    """Build a fault's row. An earlier row of the same fault is deleted, and passes on whether it was told."""
    at, message = fault.location, fault.message.encode(errors="backslashreplace").decode()
    values = {"uri": at.uri, "member": at.chain, "step": fault.step, "message": message}
    found = catalog.db.execute("SELECT sha256 FROM files WHERE uri = :uri AND member = :member", values)
    sha256 = next(found, [None])[0]
    same = f"SELECT {_KEY} FROM file_faults f WHERE step = :step AND message = :message AND"
    earlier = catalog.db.execute(
        f"DELETE FROM file_faults WHERE ({_KEY}) IN ("
        f"{same} uri = :uri AND member = :member AND +sha256 IS :sha256"
        f" UNION ALL {same} sha256 = :sha256 AND NOT EXISTS (SELECT 1 {_ITS_FILE}) LIMIT 1) RETURNING told",
        values | {"sha256": sha256},
    ).fetchall()
    pages = msgspec.json.encode(fault.pages).decode()
    return fault.step, at.uri, at.chain, message, pages, fault.left_alone, sha256, earlier == [(1,)]
