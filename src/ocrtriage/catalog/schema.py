"""Bringing a catalog up to the current format."""

import sqlite3
from collections.abc import Collection
from pathlib import Path

from ocrtriage.catalog.migrations import from_format_5
from ocrtriage.errors import OcrtriageError

MIGRATIONS = Path(__file__).with_name("migrations")
APPLICATION_ID = int.from_bytes(b"OCRT")
_STEPS_IN_PYTHON = {11: from_format_5.upgrade}


def migrations() -> dict[int, Path]:
    """Map each format number to the script that makes it. The first makes a new catalog."""
    return {int(script.name[:4]): script for script in sorted(MIGRATIONS.glob("[0-9]*.sql"))}


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Run the missing migrations, in one transaction with the new format number."""
    scripts = migrations()
    if _checked_format(db, path, scripts) == max(scripts):
        return
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        reached = _checked_format(db, path, scripts)  # another process may have been first
        for number in (number for number in scripts if number > reached):
            _drop_views_and_triggers(db)
            _run_script(db, scripts[number])
            if number in _STEPS_IN_PYTHON:
                _STEPS_IN_PYTHON[number](db)
        _drop_views_and_triggers(db)
        _run_script(db, MIGRATIONS / "views.sql")
        if reached == 5:
            from_format_5.start_feed(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {max(scripts)}")


def _checked_format(db: sqlite3.Connection, path: Path, known: Collection[int]) -> int:
    """The catalog's format number, or 0 for an empty database. Raises if this version cannot open it."""
    number, application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise OcrtriageError(f"{path} is another program's database, not an ocrtriage catalog.")
    if number and number not in known:
        advice = (
            "Upgrade it." if number > max(known) else "No release wrote that format: scan into a new catalog."
        )
        raise OcrtriageError(
            f"{path} has format {number}, and this ocrtriage reads {', '.join(map(str, known))}. {advice}"
        )
    return int(number)


def _drop_views_and_triggers(db: sqlite3.Connection) -> None:
    query = "SELECT type, name FROM sqlite_master WHERE type IN ('trigger', 'view') ORDER BY type"
    for kind, name in db.execute(query).fetchall():
        db.execute(f'DROP {kind} "{name}"')


def _run_script(db: sqlite3.Connection, script: Path) -> None:
    """Run an SQL file one statement at a time, because `executescript` would commit the transaction."""
    statement = ""
    for line in script.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(statement)
