"""Marking the files that the user has left out. `views.sql` says how that hides them from every query."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.catalog.runs import NO_RUN

_URIS_AT_ONCE = 2000


class ExclusionState(NamedTuple):
    """Whether a listed file is excluded, and the last scan that saw it."""

    excluded: bool
    seen_run: int


def exclusion_state(catalog: Catalog, uri: bytes) -> ExclusionState | None:
    """Look up whether a file is excluded. None if the catalog does not list it."""
    query = "SELECT excluded, seen_run FROM locations WHERE uri = ? AND parent = 0 AND change != 'deleted'"
    row = catalog.db.execute(query, (uri,)).fetchone()
    return row and ExclusionState(bool(row[0]), row[1])


def included_files(
    catalog: Catalog, place: tuple[bytes, bytes] | None = None, unseen_since: int | None = None
) -> Iterator[list[bytes]]:
    """Yield batches of the URIs of files that are not excluded, leaving out containers' members.

    `place` is a URI and its prefix, and `unseen_since` a run. The caller may commit between batches.
    """
    query = (
        "SELECT uri FROM locations WHERE {} AND parent = 0 AND change != 'deleted' AND NOT excluded"
        " AND coalesce(seen_run < :run, TRUE) ORDER BY uri LIMIT :limit"
    )
    values = {"run": unseen_since, "limit": _URIS_AT_ONCE} | (bounds(*place) if place else {})

    def found(condition: str, **more: bytes) -> list[bytes]:
        return [uri for (uri,) in catalog.db.execute(query.format(condition), values | more)]

    if place:
        yield found("uri = :uri")
    following, first = "uri >= :first" + " AND uri < :end" * bool(place), place[1] if place else b""
    while batch := found(following, first=first):
        yield batch
        first = batch[-1] + b"\0"


def exclude(catalog: Catalog, uris: Sequence[bytes], unless_seen_in: int | None = None) -> None:
    """Mark these files and their members as excluded.

    Those that the run `unless_seen_in` listed, through another of its sources, stay.
    """
    if not uris:
        return
    with catalog.transaction():
        catalog.db.executemany(
            "UPDATE locations SET excluded = 1 WHERE uri = ?1 AND change != 'deleted' AND NOT excluded"
            " AND NOT EXISTS (SELECT 1 FROM locations WHERE uri = ?1 AND parent = 0 AND seen_run = ?2)",
            ((uri, unless_seen_in) for uri in uris),
        )


def exclude_unlisted(catalog: Catalog, uri: bytes, prefix: bytes, run: int) -> None:
    """Exclude the files of a folder that this run cannot look into, so that they do not pass for deleted."""
    with catalog.transaction():
        catalog.db.execute(
            f"UPDATE locations SET excluded = 1, seen_run = :run WHERE {WITHIN} AND change != 'deleted'",
            bounds(uri, prefix) | {"run": run},
        )


def include_again(catalog: Catalog, uris: Sequence[bytes]) -> None:
    """Include these files again, with the results that they had. Call it in a scan's transaction."""
    taken = catalog.db.execute(
        "UPDATE locations INDEXED BY excluded_locations SET excluded = 0, analysis = excluded_analysis,"
        " verdict = excluded_verdict, excluded_analysis = NULL, excluded_verdict = NULL"
        f" WHERE excluded AND uri IN ({','.join('?' * len(uris))})",
        uris,
    )
    if taken.rowcount:  # an audit may have drawn its sample without them, so it is out of date
        catalog.db.execute("UPDATE audits SET scan = ?", (NO_RUN,))


def count_excluded(catalog: Catalog) -> int:
    return catalog.count("SELECT count(*) FROM locations WHERE excluded")


def count_excluded_within(catalog: Catalog, uri: bytes, prefix: bytes) -> int:
    query = f"SELECT count(*) FROM locations WHERE excluded AND {WITHIN}"
    return catalog.count(query, bounds(uri, prefix))


def last_left_out(catalog: Catalog, uri: bytes) -> int:
    """The latest run that listed this entry and left it out, as far as notices are kept."""
    query = "SELECT max(run) FROM notices INDEXED BY notices_by_uri WHERE uri = ? AND kind = 'excluded'"
    return catalog.db.execute(query, (uri,)).fetchone()[0] or NO_RUN


def latest_run(catalog: Catalog) -> int:
    return catalog.db.execute("SELECT max(id) FROM runs").fetchone()[0] or NO_RUN


def applied_globs(catalog: Catalog, run: int) -> set[str]:
    """The `exclude` globs of the settings that have been applied to the catalog since this run."""
    rows = catalog.db.execute("SELECT glob FROM applied_globs WHERE run = ?", (run,))
    return {os.fsdecode(glob) for (glob,) in rows}


def note_applied(catalog: Catalog, globs: Iterable[str], run: int) -> None:
    """Record that these `exclude` globs have been applied to the catalog as it was after this run."""
    with catalog.transaction():
        catalog.db.execute("DELETE FROM applied_globs WHERE run < ?", (run,))
        rows = ((os.fsencode(glob), run) for glob in globs)
        catalog.db.executemany("INSERT OR IGNORE INTO applied_globs VALUES (?, ?)", rows)
