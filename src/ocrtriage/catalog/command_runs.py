"""When each command last ran, and how that ended. None of it is in the summary or the change feed."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import StoppedError

_RUNS_KEPT = 50


class RunState(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    INCOMPLETE = "incomplete"
    """It did not break off, but met a fault that gave exit code 1."""
    STOPPED = "stopped"
    """It ended early, as it was asked to."""
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class CommandRun(NamedTuple):
    command: str
    started_at: float
    finished_at: float | None
    state: RunState
    error: str | None
    counts: dict[str, int]


@dataclass
class Ending:
    """What a command fills in for its record."""

    is_complete: bool = True
    error: str | None = None
    counts: dict[str, int] = field(default_factory=dict)


@contextmanager
def recorded(catalog: Catalog, command: str, also: Sequence[str] = ()) -> Iterator[Ending]:
    """Hold the command's lock for the block, and those of `also`, and record its start and its end."""
    # Before the locks are taken, since a held lock is the sign that a command still runs.
    killed = [run.command for run in latest(catalog) if run.state is RunState.INTERRUPTED]
    with ExitStack() as locks:
        for name in (command, *also):
            locks.enter_context(catalog.exclusive(name))
        with catalog.transaction(keeps_summary=True):
            query = "UPDATE command_runs SET state = 'interrupted' WHERE command = ? AND state = 'running'"
            catalog.db.executemany(query, zip([*killed, command, *also]))
            key = _start(catalog, command, time.time())
        with _ending(lambda state, ending: _finish(catalog, key, state, ending)) as ending:
            yield ending


@contextmanager
def recorded_afterwards(catalog: Catalog, command: str) -> Iterator[Ending]:
    """Record a command's run when the block ends. A killed one leaves no record.

    It is for a command that has no lock, since several may run at once.
    """
    started_at = time.time()

    def save(state: RunState, ending: Ending) -> None:
        with catalog.transaction(keeps_summary=True):
            _finish(catalog, _start(catalog, command, started_at), state, ending)

    with _ending(save) as ending:
        yield ending


@contextmanager
def _ending(save: Callable[[RunState, Ending], None]) -> Iterator[Ending]:
    """Yield an `Ending` to fill in, then call `save` with it and the state that the block ended in."""
    ending = Ending()
    try:
        yield ending
    except BaseException as error:
        state = RunState.STOPPED if isinstance(error, StoppedError) else RunState.INTERRUPTED
        if state is RunState.STOPPED and ending.error:  # or a long backlog would hide a full disk
            state = RunState.INCOMPLETE
        if isinstance(error, Exception):
            state, ending.error = RunState.FAILED, str(error) or type(error).__name__
        with suppress(sqlite3.Error):  # as on a full disk. It then counts as interrupted
            save(state, ending)
        raise
    save(RunState.FINISHED if ending.is_complete else RunState.INCOMPLETE, ending)


def _start(catalog: Catalog, command: str, started_at: float) -> int | None:
    """Insert a running command's row and return its id. The command's oldest rows are deleted."""
    catalog.db.execute(
        "DELETE FROM command_runs WHERE id IN"
        " (SELECT id FROM command_runs WHERE command = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (command, _RUNS_KEPT - 1),
    )
    query = "INSERT INTO command_runs (command, started_at, state) VALUES (?, ?, 'running')"
    return catalog.db.execute(query, (command, started_at)).lastrowid


def _finish(catalog: Catalog, key: int | None, state: RunState, ending: Ending) -> None:
    error = ending.error and ending.error.encode(errors="backslashreplace").decode()
    with catalog.transaction(keeps_summary=True):
        catalog.db.execute(
            "UPDATE command_runs SET finished_at = ?, state = ?, error = ?, counts = ? WHERE id = ?",
            (time.time(), state.value, error, msgspec.json.encode(ending.counts).decode(), key),
        )


def latest(catalog: Catalog) -> list[CommandRun]:
    """Each command's last run, newest first."""
    return _where(catalog, "id IN (SELECT max(id) FROM command_runs GROUP BY command)")


def history(catalog: Catalog) -> list[CommandRun]:
    """The recent runs of all commands, newest first."""
    return _where(catalog, "TRUE")


def _where(catalog: Catalog, condition: str) -> list[CommandRun]:
    """Load the runs that meet an SQL condition. One that is running without its lock was interrupted."""
    rows = catalog.db.execute(
        "SELECT command, started_at, finished_at, state, error, counts FROM command_runs"
        f" WHERE {condition} ORDER BY id DESC"
    )
    runs = []
    for command, started, finished, state, error, counts in rows.fetchall():
        if state == RunState.RUNNING and not catalog.is_running(command):
            state = RunState.INTERRUPTED
        runs.append(
            CommandRun(command, started, finished, RunState(state), error, msgspec.json.decode(counts))
        )
    return runs
