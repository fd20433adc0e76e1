"""What containers hold, their members' locations, and the verdicts that follow for the containers.

The writers run within the caller's transaction.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.spooling import Queue
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Member, Problem, Result, Verdict
from ocrtriage.model.verdicts import VerdictFacts, with_members

_CONTAINERS = "analyses a CROSS JOIN locations l ON l.analysis = a.id WHERE a.member_count AND l.seen_run = ?"


class Container(NamedTuple):
    """A file that holds others, at one location."""

    id: int
    uri: bytes
    member: bytes
    analysis: int
    sha256: str
    size: int
    member_count: int
    byte_budget: int | None
    locks_members: bool


class KnownMember(NamedTuple):
    """A member's location, as the last scan left it."""

    id: int
    sha256: str | None
    analysis: int | None
    verdict: str | None


class Ancestor(NamedTuple):
    id: int
    sha256: str | None


def store_members(catalog: Catalog, analysis: int, members: Sequence[Member]) -> None:
    """Replace the list of members of the container with this analysis."""

    def row(position: int, member: Member) -> tuple[object, ...]:
        own = member.result
        error = (own.error.code, own.error.message) if own and own.error else (None, None)
        verdict = (own.verdict.value, own.media_type) if own else (None, None)
        return analysis, position, member.name, member.sha256, member.size, *verdict, *error

    db = catalog.db
    db.execute("DELETE FROM members WHERE container = ?", (analysis,))
    db.executemany(
        "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (row(*at) for at in enumerate(members))
    )
    db.execute(
        "UPDATE analyses SET member_count = ?, inherits_encryption = 0 WHERE id = ?", (len(members), analysis)
    )


def load_members(catalog: Catalog, analysis: int) -> tuple[Member, ...]:
    rows = catalog.db.execute(
        "SELECT name, sha256, size, verdict, media_type, error_code, error_message FROM members"
        " WHERE container = ? ORDER BY position",
        (analysis,),
    )
    return tuple(
        Member(
            name,
            sha256,
            size,
            verdict and Result(verdict=Verdict(verdict), media_type=media_type, error=Problem(*error)),
        )
        for name, sha256, size, verdict, media_type, *error in rows
    )


def lineage(catalog: Catalog, location: Location) -> list[Ancestor]:
    """A known location and those that it lies in, the outermost first."""
    found: list[Ancestor] = []
    for depth in range(len(location.members) + 1):
        key = (
            location.uri,
            found[-1].id if found else 0,
            Location(location.uri, location.members[:depth]).chain,
        )
        query = "SELECT id, sha256 FROM locations WHERE uri = ? AND parent = ? AND member = ?"
        found.append(Ancestor._make(catalog.db.execute(query, key).fetchone()))
    return found


def containers_at(catalog: Catalog, run: int, depth: int, at_once: int) -> Iterator[list[Container]]:
    """Yield batches of the containers that a run saw at this depth of nesting.

    The caller may commit meanwhile.
    """
    query = (
        "SELECT l.id, uri, member, a.id, a.sha256, a.size, member_count, byte_budget,"
        " locked OR (needed_password AND NOT inherits_encryption)"
        f" FROM {_CONTAINERS} AND depth = ? ORDER BY uri, l.id"
    )
    for rows in Queue(catalog, "containers", query, (run, depth)).batches(at_once):
        yield list(map(Container._make, rows))


def extent_of(catalog: Catalog, uri: bytes, run: int) -> tuple[int, int | None]:
    """How many members of an outermost file a run has seen so far, and that file's size."""
    count, size = catalog.db.execute(
        "SELECT count(*) - 1, max(iif(parent, NULL, size)) FROM locations WHERE uri = ? AND seen_run = ?",
        (uri, run),
    ).fetchone()
    return count, size


def place(
    catalog: Catalog, container: Container, location: Location, byte_budget: int, run: int
) -> KnownMember:
    """Note that a run has seen a member, which may be new or back after it was deleted."""
    back = "change = 'deleted'"
    [row] = catalog.db.execute(
        "INSERT INTO locations"
        " (uri, parent, member, depth, byte_budget, locked, seen_run, change, change_run, excluded)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 'new', ?7, (SELECT excluded FROM locations WHERE id = ?2))"
        " ON CONFLICT (uri, parent, member) DO UPDATE"
        f" SET byte_budget = ?5, locked = ?6, seen_run = ?7, change = iif({back}, 'new', change),"
        " moved_to = NULL, excluded = (SELECT excluded FROM locations WHERE id = ?2),"
        f" change_run = iif({back}, ?7, change_run), last_sha256 = iif({back}, NULL, last_sha256)"
        " RETURNING id, sha256, analysis, verdict",
        (
            location.uri,
            container.id,
            location.chain,
            len(location.members),
            byte_budget,
            container.locks_members,
            run,
        ),
    )
    return KnownMember._make(row)


def delete_departed(catalog: Catalog, run: int) -> None:
    """Mark as deleted the members that are no longer in the containers which this run saw."""
    catalog.db.execute(
        "UPDATE locations AS m SET change = 'deleted', change_run = ?1, analysis = NULL, verdict = NULL"
        " WHERE parent AND seen_run != ?1 AND change != 'deleted' AND NOT excluded"
        " AND EXISTS (SELECT 1 FROM locations WHERE uri = m.uri AND parent = 0 AND seen_run = ?1)",
        (run,),
    )


def inherit_encryption(catalog: Catalog, analysis: int, location: int) -> None:
    """Mark a content as needing a password if it was classified inside a locked container."""
    catalog.db.execute(
        "UPDATE analyses SET needed_password = 1, inherits_encryption = 1"
        " WHERE id = ? AND NOT needed_password"
        " AND (SELECT locked FROM locations WHERE id = ?)",
        (analysis, location),
    )


def settle_inherited_encryption(catalog: Catalog) -> None:
    """Mark as needing a password the contents that lie in locked containers alone, and unmark the rest.

    Call it once a scan knows what was deleted.
    """
    in_the_open = "EXISTS (SELECT 1 FROM locations WHERE analysis = analyses.id AND NOT (locked OR missing))"
    catalog.db.execute(
        "UPDATE analyses SET needed_password = 0, inherits_encryption = 0"
        f" WHERE inherits_encryption AND {in_the_open}"
    )
    catalog.db.execute(
        "UPDATE analyses SET needed_password = 1, inherits_encryption = 1 WHERE NOT needed_password"
        f" AND id IN (SELECT analysis FROM locations WHERE locked) AND NOT {in_the_open}"
    )


def is_locked_away(catalog: Catalog, location: Location, sha256: str) -> bool:
    """Whether only a container's password protects this content there."""
    query = (
        "SELECT 1 FROM analyses a CROSS JOIN locations ON analysis = a.id WHERE a.sha256 = ?"
        " AND uri = ? AND member = ? AND locked AND (inherits_encryption OR NOT needed_password)"
    )
    return catalog.has_row(query, (sha256, location.uri, location.chain))


def count_unlisted(catalog: Catalog) -> int:
    """Count the containers that a scan classified, but was interrupted before it listed their members."""
    return catalog.count(
        "SELECT count(*) FROM analyses a CROSS JOIN locations l ON l.analysis = a.id"
        " WHERE a.member_count AND with_members IS NULL AND NOT EXISTS"
        " (SELECT 1 FROM locations WHERE uri = l.uri AND parent = l.id AND seen_run = l.seen_run)"
    )


def unsettle(catalog: Catalog, uri: bytes) -> None:
    """Clear the combined verdicts of the containers in a file, so that none is SKIP until `roll_up`."""
    catalog.db.execute(
        "UPDATE locations SET with_members = NULL WHERE uri = ? AND with_members NOT NULL", (uri,)
    )


def roll_up(catalog: Catalog, uri: bytes) -> list[int]:
    """Work out each container's verdict from its members', within one outermost file. Returns their ids."""
    rows = catalog.db.execute(
        "SELECT l.id, parent, member_count, with_members, coalesce(a.verdict, l.verdict),"
        " EXISTS (SELECT 1 FROM tallies WHERE analysis = a.id AND reason IN ('text', 'good_ocr_layer')),"
        " coalesce(a.error_code, l.error_code), coalesce(a.media_type, l.media_type)"
        " FROM locations l LEFT JOIN analyses a ON a.id = l.analysis"
        " WHERE uri = ? AND change != 'deleted' ORDER BY depth DESC",
        (uri,),
    )
    held: defaultdict[int, set[VerdictFacts]] = defaultdict(set)
    containers, changes = [], []
    for location, parent, member_count, before, *own in rows:
        standing = VerdictFacts._make(own)
        if member_count:
            standing = with_members(standing, held.pop(location, ()))
            containers.append(location)
            changes += [(standing.verdict, location)] if standing.verdict != before else []
        held[parent].add(standing)
    catalog.db.executemany("UPDATE locations SET with_members = ? WHERE id = ?", changes)
    return containers


def roll_up_around(catalog: Catalog, analysis: int) -> None:
    """Work out again the verdicts of the containers that hold a content whose verdict has changed.

    A file that a scan is still in is left to that scan.
    """
    rows = catalog.db.execute(
        "SELECT DISTINCT l.uri FROM locations l CROSS JOIN locations top ON top.uri = l.uri"
        " AND top.parent = 0 WHERE l.analysis = ? AND top.with_members NOT NULL",
        (analysis,),
    )
    for (uri,) in rows.fetchall():
        roll_up(catalog, uri)


class Lock(NamedTuple):
    covers_content: bool
    covers_name: bool


def lock_on(catalog: Catalog, member: int) -> Lock:
    """Whether a container's password hides this member's content, and its name.

    A ZIP's password does not cover its own list of names; a PDF's does.
    """
    row = catalog.db.execute(
        "SELECT l.locked, l.locked AND (p.locked OR a.media_type IS NOT 'application/zip')"
        " FROM locations l JOIN locations p ON p.id = l.parent LEFT JOIN analyses a ON a.id = p.analysis"
        " WHERE l.id = ?",
        (member,),
    ).fetchone()
    return Lock(*map(bool, row))


def open_places(catalog: Catalog, sha256: str, limit: int) -> tuple[Location, ...]:
    """The locations where a content can be read with no password. Empty for a protected one."""
    rows = catalog.db.execute(
        "SELECT uri, member FROM analyses a CROSS JOIN locations ON analysis = a.id"
        " WHERE a.sha256 = ? AND NOT needed_password AND NOT locked ORDER BY uri, member LIMIT ?",
        (sha256, limit),
    )
    return tuple(Location.stored(*row) for row in rows)
