"""Bringing a catalog up to the current format: version N is `migrations/000N_*.sql`."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ocrtriage.errors import OcrtriageError

MIGRATIONS = Path(__file__).with_name("migrations")
APPLICATION_ID = int.from_bytes(b"OCRT")


def migrations() -> list[Path]:
    scripts = sorted(MIGRATIONS.glob("*.sql"))
    if [int(script.name[:4]) for script in scripts] != list(range(1, len(scripts) + 1)):
        raise RuntimeError(f"the migrations in {MIGRATIONS} are not numbered 1, 2, 3...")
    return scripts


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Run the missing migrations, in one transaction with the new version number."""
    scripts = migrations()
    if _version(db, path, len(scripts)) == len(scripts):
        return
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for script in scripts[_version(db, path, len(scripts)) :]:  # another process may have been first
            for statement in _statements(script.read_text("utf-8")):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(scripts)}")


def _version(db: sqlite3.Connection, path: Path, newest: int) -> int:
    version, application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise OcrtriageError(f"{path} is another program's database, not an ocrtriage catalog.")
    if version > newest:
        raise OcrtriageError(
            f"{path} has format {version}, and this ocrtriage reads up to {newest}. Upgrade it."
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
