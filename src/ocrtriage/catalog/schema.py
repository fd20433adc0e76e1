"""Bringing a catalog up to the current format."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ocrtriage.catalog.migrations import format_6
from ocrtriage.errors import OcrtriageError

MIGRATIONS = Path(__file__).with_name("migrations")
APPLICATION_ID = int.from_bytes(b"OCRT")
_STEPS_IN_PYTHON = {6: format_6.upgrade}


def migrations() -> dict[int, Path]:
    """By the format that each makes. The first makes a new catalog."""
    return {int(script.name[:4]): script for script in sorted(MIGRATIONS.glob("*.sql"))}


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Run the missing migrations, in one transaction with the new version number."""
    scripts = migrations()
    known = range(min(scripts), max(scripts) + 1)
    if _version(db, path, known) == known[-1]:
        return
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        reached = _version(db, path, known)  # another process may have been first
        for version in (version for version in known if version > reached):
            for statement in _statements(scripts[version].read_text("utf-8")):
                db.execute(statement)
            if version in _STEPS_IN_PYTHON:
                _STEPS_IN_PYTHON[version](db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {known[-1]}")


def _version(db: sqlite3.Connection, path: Path, known: range) -> int:
    version, application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise OcrtriageError(f"{path} is another program's database, not an ocrtriage catalog.")
    if version and version not in known:
        advice = "Upgrade it." if version > known[-1] else "Scan into a new catalog."
        raise OcrtriageError(
            f"{path} has format {version}, and this ocrtriage reads {known[0]} to {known[-1]}. {advice}"
        )
    return int(version)


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
