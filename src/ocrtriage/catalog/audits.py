"""Audits: the sample that each drew, and what it found there."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, settle_override
from ocrtriage.model.labels import Answer, Finding, PageCheck
from ocrtriage.model.locations import Location

# An answer from before the audit was given without its finding in view.
_LATER_ANSWER = (
    "(SELECT answer FROM labels l WHERE l.sha256 = p.sha256 AND l.page = p.page"
    " AND answered_at >= started_at)"
)
_PAGES = "FROM audit_pages p JOIN audits ON id = audit"
_decode_check = msgspec.json.Decoder(PageCheck).decode


class Audit(NamedTuple):
    id: int
    started_at: float
    finished_at: float | None
    scan: int
    seed: int
    population: int
    locked: int
    language: str
    dpi: int


class AuditedPage(NamedTuple):
    """One page of an audit's sample."""

    key: PageKey
    uri: bytes
    """Where its file is now or, if that has gone, where it was."""
    check: PageCheck | None
    """None while it waits."""
    answer: Answer | None
    """A reviewer's, if it was given since."""
    is_gone: bool


def start_audit(catalog: Catalog, audit: Audit, pages: Iterable[tuple[PageKey, bytes]]) -> Audit:
    """Store a new audit and its sample, and return it with its id.

    An audit that was left unfinished is given up, but its misses stay queued.
    """
    with catalog.transaction():
        inserted = catalog.db.execute("INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", audit[1:])
        rows = ((inserted.lastrowid, *key, uri) for key, uri in pages)
        catalog.db.executemany("INSERT INTO audit_pages VALUES (?, ?, ?, ?, NULL, NULL)", rows)
    return audit._replace(id=inserted.lastrowid or 0)


def store_check(catalog: Catalog, audit: Audit, key: PageKey, check: PageCheck) -> None:
    """Store what the audit found on a page. A miss is flagged for OCR in the same transaction."""
    with catalog.transaction():
        if catalog.has_row("SELECT 1 FROM analyses WHERE sha256 = ? AND needed_password", (key.sha256,)):
            check = msgspec.structs.replace(check, excerpt="")
        catalog.db.execute(
            "UPDATE audit_pages SET finding = ?, details = ? WHERE audit = ? AND sha256 = ? AND page = ?",
            (check.finding.value, msgspec.json.encode(check).decode(), audit.id, *key),
        )
        if check.finding is Finding.MISS:
            settle_override(catalog, key)


def finish_audit(catalog: Catalog, audit: Audit) -> Audit:
    now = time.time()
    catalog.db.execute("UPDATE audits SET finished_at = ? WHERE id = ?", (now, audit.id))
    return audit._replace(finished_at=now)


def latest_audit(catalog: Catalog, *, finished: bool) -> Audit | None:
    """The most recent audit, or with `finished` the most recent one that ran to its end."""
    query = "SELECT * FROM audits WHERE finished_at NOT NULL OR NOT ? ORDER BY id DESC"
    row = catalog.db.execute(query, (finished,)).fetchone()
    return Audit(*row) if row else None


def audited_pages(catalog: Catalog, audit: Audit) -> list[AuditedPage]:
    """The audit's sample with its findings so far, in order of path."""
    places, pages = _places_now(catalog, audit), []
    for sha256, page, uri, details, answer in catalog.db.execute(
        f"SELECT sha256, page, uri, details, {_LATER_ANSWER} {_PAGES} WHERE audit = ?", (audit.id,)
    ):
        now = places.get(sha256, [])
        uri = uri if uri in now else min(now, default=uri)
        check = details and _decode_check(details)
        pages.append(AuditedPage(PageKey(sha256, page), uri, check, answer and Answer(answer), not now))
    return sorted(pages, key=lambda page: (page.uri, page.key.page))


def _places_now(catalog: Catalog, audit: Audit) -> dict[str, list[bytes]]:
    """Map each content in the sample to the files that have it, or the copy that has replaced it."""
    rows = catalog.db.execute(
        """WITH RECURSIVE versions (drawn, sha256) AS (
               SELECT sha256, sha256 FROM audit_pages WHERE audit = ?
               UNION SELECT drawn, digest FROM versions CROSS JOIN replacements USING (sha256))
           SELECT drawn, uri, member FROM versions CROSS JOIN analyses a USING (sha256)
           CROSS JOIN locations ON analysis = a.id WHERE NOT missing""",
        (audit.id,),
    )
    places: dict[str, list[bytes]] = {}
    for sha256, uri, member in rows:
        places.setdefault(sha256, []).append(bytes(Location.stored(uri, member)))
    return places


def unreviewed_misses(catalog: Catalog) -> list[PageKey]:
    """The pages that any audit found to be missed and no reviewer has answered since, in existing files."""
    rows = catalog.db.execute(
        f"SELECT DISTINCT sha256, page {_PAGES} WHERE finding = 'miss' AND {_LATER_ANSWER} IS NULL"
        " AND EXISTS (SELECT 1 FROM contents WHERE sha256 = p.sha256) ORDER BY 1, 2"
    )
    return [PageKey(*row) for row in rows]


def miss_on(catalog: Catalog, key: PageKey) -> PageCheck | None:
    """The latest audit finding that this page was missed, if there is one."""
    query = (
        "SELECT details FROM audit_pages WHERE sha256 = ? AND page = ? AND finding = 'miss' ORDER BY -audit"
    )
    row = catalog.db.execute(query, key).fetchone()
    return _decode_check(row[0]) if row else None


def archive_changed_since(catalog: Catalog, audit: Audit) -> bool:
    """Whether a later scan has classified anything, so that the sample no longer stands for every page."""
    return catalog.has_row("SELECT 1 FROM contents WHERE run > ?", (audit.scan,))
