"""The catalog's folder: its connection, transactions and locks."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from ocrtriage import system
from ocrtriage.catalog.schema import migrate
from ocrtriage.errors import BusyError, OcrtriageError, UsageError

DATABASE_NAME = "catalog.sqlite"
BUSY_SECONDS = 60
LOCK_SECONDS = 0.5
_LOG_WAIT_SECONDS = 2
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_ACTIVITIES = ("scan", "ocr", "audit", "replace", "restore", "forget", "run", "watch")
_LOCK_NAMES = tuple(f"{activity}.lock" for activity in _ACTIVITIES)
_DATABASE_FILES = tuple(DATABASE_NAME + ending for ending in ("", "-wal", "-shm", "-journal"))
_MADE_BY_THE_SYSTEM = ("lost+found", ".DS_Store")


class Catalog:
    """An open catalog, for one thread at a time. In a `with` block, SQLite's errors become ours."""

    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._held: set[str] = set()
        path = self.folder / DATABASE_NAME
        _check_sqlite()
        try:
            if not system.exists(path):
                if not create:
                    raise UsageError(
                        f"There is no catalog in {folder}. Run `ocrtriage scan`, or give --catalog."
                    )
                self._create()
            self.db = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise self._explained(error) from None
        try:
            migrate(self.db, path)
            self.db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -8000;"
                " PRAGMA secure_delete = ON;"
            )
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    def _create(self) -> None:
        """Make the folder and an empty, private database. Raises on a share, or beside other files."""
        if share := system.share_at(self.folder):
            raise UsageError(
                f"{self.folder} is on a network share ({share.source}), where a catalog can be corrupted."
                " Give --catalog a folder on a local disk. The archive can stay on the share."
            )
        # It will hold names and text from files that others may not be allowed to read.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = {path.name for path in self.folder.iterdir() if not self.owns(path.name)}
        if names.difference(_MADE_BY_THE_SYSTEM):
            raise UsageError(
                f"{self.folder} holds other files. Give --catalog a folder of its own, new or empty."
            )
        system.clear_access_list(self.folder)
        (self.folder / DATABASE_NAME).touch(mode=0o600)

    def owns(self, name: str) -> bool:
        """Whether this entry of the folder is the catalog's. Other files may have come to lie beside it."""
        return self.is_own_file(self.folder, name)

    @staticmethod
    def is_own_file(folder: Path, name: str) -> bool:
        """The same for a catalog that is not open."""
        return name in _DATABASE_FILES or (name in _LOCK_NAMES and not _has_content(folder / name))

    @staticmethod
    def exists(folder: str | os.PathLike[str]) -> bool:
        return system.exists(Path(folder).expanduser() / DATABASE_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError:
            raise self._explained(error) from error

    def close(self) -> None:
        self.db.close()

    def _explained(self, error: BaseException) -> OcrtriageError:
        """Turn an error of SQLite or the system into one that tells the user what to do."""
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return OcrtriageError(
                f"The catalog in {self.folder} cannot be written: {error}. What was saved is safe."
                " Free some space on its disk, and run the same command to go on."
            )
        cause = getattr(error, "strerror", None) or error
        return OcrtriageError(f"The catalog in {self.folder} cannot be used: {cause}.")

    @contextmanager
    def transaction(self, *, keeps_summary: bool = False) -> Iterator[None]:
        """Commit all of the block's writes, or none. A nested transaction joins the outer one.

        Keep it short, because other writers wait. Any write discards the saved summary and has the change
        feed compare files again, so neither can go stale. `keeps_summary` is for tables that neither reads.
        """
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            changes_before = self.db.total_changes
            yield
            if self.db.total_changes != changes_before and not keeps_summary:
                self.db.execute("DELETE FROM summary WHERE TRUE")
                self.db.execute("UPDATE feed SET is_current = 0 WHERE is_current")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let the block's queries see one state of the catalog, whatever a scan writes meanwhile."""
        with self.db:
            self.db.execute("BEGIN")
            yield

    def empty_log(self) -> bool:
        """Truncate the write-ahead log, which holds earlier states. Returns False if a reader prevents it."""
        self.db.execute(f"PRAGMA busy_timeout = {_LOG_WAIT_SECONDS * 1000}")
        try:
            return not self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def count(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> int:
        """Run a query that selects one number."""
        return int(self.db.execute(query, values).fetchone()[0])

    def has_row(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> bool:
        """Whether the query selects anything."""
        return self.db.execute(query, values).fetchone() is not None

    @contextmanager
    def exclusive(self, activity: str) -> Iterator[None]:
        """Refuse a second run of this activity. The system lifts the lock when a process dies.

        A nested block shares the outer one's lock.
        """
        if activity in self._held:
            yield
            return
        with closing(self._lock(activity)) as lock:
            if not _takes(lock, "BEGIN EXCLUSIVE"):
                raise BusyError(
                    f"Another {activity} is running on the catalog in {self.folder}."
                    " Wait for it to end, or give another --catalog."
                )
            self._held.add(activity)
            try:
                yield
            finally:
                self._held.remove(activity)

    @contextmanager
    def exclusive_of_all(self) -> Iterator[None]:
        """Keep scans, OCR runs and audits off the catalog for the length of the block."""
        with self.exclusive("scan"), self.exclusive("ocr"), self.exclusive("audit"):
            yield

    def is_running(self, activity: str) -> bool:
        """Whether some process holds the lock for this activity, which is a command's name or "watch"."""
        with closing(self._lock(activity, wait=0)) as lock:
            return not _takes(lock, "PRAGMA schema_version")

    def _lock(self, activity: str, wait: float = LOCK_SECONDS) -> sqlite3.Connection:
        # An empty database serves as a file lock that works alike on every system.
        path = self.folder / f"{activity}.lock"
        if not self.owns(path.name):
            raise OcrtriageError(f"{path} is not the catalog's lock, and is in its place. Move it away.")
        return sqlite3.connect(path, timeout=wait, isolation_level=None)


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise OcrtriageError(
            f"The catalog needs SQLite {needed} or later, and this Python has {found}."
            " Use a Python with a newer one, such as conda-forge's or python.org's."
        )


def _has_content(path: Path) -> bool:
    return system.exists(path) and path.stat().st_size > 0


def _takes(lock: sqlite3.Connection, statement: str) -> bool:
    """Run a statement that needs the lock. Returns False if another process holds it."""
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute(statement)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True
