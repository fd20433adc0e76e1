"""The catalog's folder: its connection, transactions and locks."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from ocrtriage.catalog.schema import migrate
from ocrtriage.errors import OcrtriageError, UsageError

DATABASE_NAME = "catalog.sqlite"
BUSY_SECONDS = 60
LOCK_SECONDS = 0.5


class Catalog:
    """An open catalog, for one thread at a time. In a `with` block, SQLite's errors become ours."""

    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        self.folder = Path(folder).expanduser().absolute()
        path = self.folder / DATABASE_NAME
        try:
            if not path.exists():
                if not create:
                    raise UsageError(
                        f"There is no catalog in {folder}. Run `ocrtriage scan`, or give --catalog."
                    )
                # It will hold names and text from files that others may not be allowed to read.
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            self.db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise self._explained(error) from None
        try:
            migrate(self.db, path)
            self.db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -8000;"
            )
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    @staticmethod
    def exists(folder: str | os.PathLike[str]) -> bool:
        return (Path(folder).expanduser() / DATABASE_NAME).exists()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError:
            raise self._explained(error) from error

    def close(self) -> None:
        self.db.close()

    def _explained(self, error: BaseException) -> OcrtriageError:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return OcrtriageError(
                f"The catalog in {self.folder} cannot be written: {error}. What was saved is safe."
                " Free some space on its disk, and run the same command to go on."
            )
        cause = getattr(error, "strerror", None) or error
        return OcrtriageError(f"The catalog in {self.folder} cannot be used: {cause}.")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes, or none. Keep it short: other writers wait. A nested one joins it."""
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let the block's queries see one state of the catalog, whatever a scan writes meanwhile."""
        with self.db:
            self.db.execute("BEGIN")
            yield

    @contextmanager
    def exclusive(self, activity: str) -> Iterator[None]:
        """Refuse a second run of this activity. The system lifts the lock when a process dies."""
        with closing(self._lock(activity)) as lock:
            if not _takes(lock, "BEGIN EXCLUSIVE"):
                raise OcrtriageError(
                    f"Another {activity} is running on the catalog in {self.folder}."
                    " Wait for it to end, or give another --catalog."
                )
            yield

    def is_running(self, activity: str) -> bool:
        with closing(self._lock(activity, wait=0)) as lock:
            return not _takes(lock, "PRAGMA schema_version")

    def _lock(self, activity: str, wait: float = LOCK_SECONDS) -> sqlite3.Connection:
        # An empty database serves as a file lock that works alike on every system.
        return sqlite3.connect(self.folder / f"{activity}.lock", wait, isolation_level=None)


def _takes(lock: sqlite3.Connection, statement: str) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute(statement)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True
