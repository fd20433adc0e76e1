"""The record of each scan: what it was given, what it changed, and what it set aside."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Location, Notice, NoticeKind, path_text
from ocrtriage.model.thresholds import DetectionSettings

RUNS_WITH_NOTICES = 30
NO_RUN = 0
"""The run id of whatever no scan has met."""


class Counts(Struct, kw_only=True):
    listed: int = 0
    """Files. Each is new, changed, moved or unchanged."""
    new: int = 0
    changed: int = 0
    moved: int = 0
    unchanged: int = 0
    deleted: int = 0
    read: int = 0
    judged: int = 0
    """Contents that went through the detector."""
    notices: dict[NoticeKind, int] = field(default_factory=dict)


class Run(Struct, frozen=True):
    id: int
    started_at: float
    finished_at: float | None
    sources: list[str]
    version: str
    fingerprint: str
    settings: dict[str, object]
    counts: Counts


class ScanOptions(NamedTuple):
    """The flags that a later scan must repeat to give the same results."""

    include: tuple[str, ...]
    exclude: tuple[str, ...]
    depth: int
    language: str
    cross_check: bool

    @classmethod
    def of(
        cls, settings: DetectionSettings, include: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> "ScanOptions":
        return cls(tuple(include), tuple(exclude), settings.depth, settings.language, settings.cross_check)


class LatestScan(NamedTuple):
    """The most recent scan of one source."""

    run: int
    options: ScanOptions


def start_run(
    catalog: Catalog,
    sources: Sequence[bytes],
    options: ScanOptions,
    version: str,
    fingerprint: str,
    settings: DetectionSettings,
) -> int:
    """Record the start of a scan, and the options of each source. Returns the run's id."""
    names = msgspec.json.encode([path_text(source) for source in sources]).decode()
    inserted = catalog.db.execute(
        "INSERT INTO runs (started_at, sources, version, fingerprint, settings) VALUES (?, ?, ?, ?, ?)",
        (time.time(), names, version, fingerprint, msgspec.json.encode(settings).decode()),
    )
    run, has_no_globs = inserted.lastrowid or 0, not (options.include or options.exclude)
    catalog.db.executemany(
        "REPLACE INTO sources (uri, options, run, globs_applied) VALUES (?, ?, ?, ?)",
        ((uri, json.dumps(options), run, has_no_globs) for uri in sources),
    )
    return run


def scanned_sources(catalog: Catalog) -> set[bytes]:
    return {uri for (uri,) in catalog.db.execute("SELECT uri FROM sources")}


def options_by_source(catalog: Catalog) -> dict[bytes, ScanOptions]:
    """Map each source to the options of its latest scan, where they are known."""
    return {uri: scan.options for uri, scan in latest_scans(catalog).items()}


def latest_scans(catalog: Catalog, *, unapplied: bool = False) -> dict[bytes, LatestScan]:
    """Map each source to its latest scan.

    With `unapplied`, only the sources whose globs have yet to mark the files that they leave out.
    """
    query = "SELECT uri, run, options FROM sources WHERE options NOT NULL AND NOT (? AND globs_applied)"
    found = {}
    for uri, run, options in catalog.db.execute(query, (unapplied,)):
        include, exclude, *rest = json.loads(options)
        found[uri] = LatestScan(run, ScanOptions(tuple(include), tuple(exclude), *rest))
    return found


def note_globs_applied(catalog: Catalog, scans: dict[bytes, LatestScan]) -> None:
    """Record that these scans' globs have marked the files that they leave out."""
    with catalog.transaction():
        rows = ((uri, scan.run) for uri, scan in scans.items())
        catalog.db.executemany("UPDATE sources SET globs_applied = 1 WHERE uri = ? AND run = ?", rows)


def add_notices(catalog: Catalog, run: int, notices: Iterable[Notice]) -> None:
    rows = ((run, notice.kind.value, notice.uri, notice.message) for notice in notices)
    catalog.db.executemany("INSERT INTO notices VALUES (?, ?, ?, ?)", rows)


def iter_notices(catalog: Catalog, run: int, *, faults: bool) -> Iterator[Notice]:
    """Yield what a run could not list, or without `faults` what it ignored."""
    kinds = ", ".join(f"'{kind}'" for kind in NoticeKind if kind.is_fault == faults)
    query = f"SELECT uri, kind, message FROM notices WHERE run = ? AND kind IN ({kinds})"
    return (
        Notice(uri, NoticeKind(kind), message) for uri, kind, message in catalog.db.execute(query, (run,))
    )


def finish_run(catalog: Catalog, run: int, counts: Counts) -> None:
    """Work out and save what changed, within the transaction that marked files deleted."""
    db = catalog.db
    # What an interrupted scan found has not been reported yet, so it counts as this one's.
    if catalog.has_row("SELECT 1 FROM runs WHERE finished_at IS NULL AND id < ?", (run,)):
        db.execute(
            "UPDATE locations SET change_run = :run"
            " WHERE seen_run = :run AND change_run IN (SELECT id FROM runs WHERE finished_at IS NULL)",
            {"run": run},
        )
    changes = _changes(catalog, run)
    if "new" in changes and "deleted" in changes:
        _pair_moves(catalog, run)
        changes = _changes(catalog, run)
    notices = db.execute("SELECT kind, count(*) FROM notices WHERE run = ? GROUP BY kind", (run,))
    counts = replace(counts, notices=dict(notices), **changes)
    counts.unchanged = counts.listed - counts.new - counts.changed - counts.moved
    saved = msgspec.json.encode(counts).decode()
    db.execute("UPDATE runs SET finished_at = ?, counts = ? WHERE id = ?", (time.time(), saved, run))
    db.execute("DELETE FROM notices WHERE run <= ?", (run - RUNS_WITH_NOTICES,))


def _changes(catalog: Catalog, run: int) -> dict[str, int]:
    """Count a run's new, changed, moved and deleted files. A move counts once."""
    query = (
        "SELECT l.change, count(*) FROM locations l LEFT JOIN locations target ON target.id = l.moved_to"
        " WHERE l.change_run = ?1 AND NOT coalesce(target.change = 'moved' AND target.change_run = ?1, 0)"
        " GROUP BY 1"
    )
    return dict(catalog.db.execute(query, (run,)))


def _pair_moves(catalog: Catalog, run: int) -> None:
    """Turn each deleted file whose content is new elsewhere in this run into a move."""
    _pair(catalog, run, "change = 'deleted' AND change_run = :run")
    catalog.db.execute(
        "UPDATE locations SET change = 'moved' WHERE change = 'new' AND change_run = ?1"
        " AND id IN (SELECT moved_to FROM locations WHERE change_run = ?1)",
        (run,),
    )


def pair_missing(catalog: Catalog, run: int) -> None:
    """Count a missing file whose content is new elsewhere as moved there, until it is back."""
    db = catalog.db
    is_back = "moved_to NOT NULL AND NOT missing AND change != 'deleted'"
    db.execute(
        "UPDATE locations SET moved_to = back.id"
        f" FROM (SELECT id, moved_to AS was_at FROM locations WHERE {is_back}) back"
        " WHERE locations.id = was_at AND missing"
    )
    db.execute(f"UPDATE locations SET moved_to = NULL WHERE {is_back}")
    if catalog.has_row("SELECT 1 FROM locations WHERE missing"):
        _pair(catalog, run, "missing AND moved_to IS NULL")


def _pair(catalog: Catalog, run: int, has_left: str) -> None:
    """Point each location that meets the SQL `has_left` to a new one with its content.

    Duplicates are paired in order.
    """
    db = catalog.db
    db.execute(
        "CREATE TEMP TABLE candidates (has_left, sha256, rank, id, PRIMARY KEY (has_left, sha256, rank))"
    )
    for side, condition in enumerate(("change = 'new' AND change_run = :run AND NOT missing", has_left)):
        db.execute(
            f"INSERT INTO candidates SELECT {side}, last_sha256,"
            " row_number() OVER (PARTITION BY last_sha256 ORDER BY uri, member), id FROM locations"
            f" WHERE {condition} AND last_sha256 NOT NULL",
            {"run": run},
        )
    # Still earlier names lead straight to the latest, since one in between may be used again.
    for column in ("moved_to", "id"):
        db.execute(
            "UPDATE locations SET moved_to = here.id"
            " FROM candidates gone JOIN candidates here USING (sha256, rank)"
            f" WHERE gone.has_left = 1 AND here.has_left = 0 AND locations.{column} = +gone.id"
        )
    db.execute("DROP TABLE candidates")


def iter_changes(catalog: Catalog, run: int) -> Iterator[tuple[str, bytes, bytes | None]]:
    """A run's changes that no later run has overtaken: the kind, the path, and for a move the new path."""
    rows = catalog.db.execute(
        "SELECT iif(target.id, 'moved', l.change), l.uri, l.member, target.uri, target.member"
        " FROM locations l LEFT JOIN locations target ON target.id = l.moved_to"
        " WHERE l.change_run = ? AND l.change != 'moved' ORDER BY l.uri, l.member",
        (run,),
    )
    for change, uri, member, new_uri, new_member in rows:
        yield (
            change,
            bytes(Location.stored(uri, member)),
            new_uri and bytes(Location.stored(new_uri, new_member)),
        )


def latest_runs(catalog: Catalog, limit: int = 1) -> list[Run]:
    """The most recent scans, newest first."""
    rows = catalog.db.execute(
        "SELECT id, started_at, finished_at, sources, version, fingerprint, settings, counts"
        " FROM runs ORDER BY id DESC LIMIT ?",
        (limit,),
    )
    decode = msgspec.json.decode
    return [
        Run(
            run,
            started,
            finished,
            decode(sources),
            version,
            fingerprint,
            decode(settings),
            decode(counts, type=Counts),
        )
        for run, started, finished, sources, version, fingerprint, settings, counts in rows
    ]
