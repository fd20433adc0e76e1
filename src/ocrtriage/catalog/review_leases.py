"""Which page each reviewer has open, among all the `review` commands on a catalog."""

import os
import time

import psutil

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey

# A browser lets a tab in the background call once a minute.
LEASE_SECONDS = 300


def holders(catalog: Catalog) -> dict[PageKey, str]:
    """Map each leased page to its reviewer, leaving out expired leases and those of dead processes.

    A catalog lies on a local disk, so a command that was killed can be seen to have gone.
    """
    rows = catalog.db.execute(
        "SELECT sha256, page, reviewer, process FROM review_leases WHERE expires_at > ?", (time.time(),)
    ).fetchall()
    running = set(filter(psutil.pid_exists, {process for *_, process in rows}))
    return {PageKey(sha256, page): reviewer for sha256, page, reviewer, process in rows if process in running}


def take(catalog: Catalog, key: PageKey, reviewer: str) -> None:
    """Give up the reviewer's other page, and lease this one unless somebody else has it."""
    held = holders(catalog)
    if key in held and all(page == key for page, holder in held.items() if holder == reviewer):
        return  # without a write, which would have to wait for a scan's
    with catalog.transaction(keeps_summary=True):
        release(catalog, reviewer)
        if key not in holders(catalog):
            catalog.db.execute(
                "REPLACE INTO review_leases SELECT sha256, ?2, ?3, ?4, ?5 FROM analyses WHERE sha256 = ?1",
                (*key, reviewer, os.getpid(), time.time() + LEASE_SECONDS),
            )


def renew(catalog: Catalog, reviewer: str) -> None:
    """Extend the reviewer's lease, but only when half is over, since a write has to wait for a scan's."""
    now = time.time()
    due = "SELECT 1 FROM review_leases WHERE reviewer = ? AND expires_at < ?"
    if catalog.db.execute(due, (reviewer, now + LEASE_SECONDS / 2)).fetchone():
        query = "UPDATE review_leases SET expires_at = ? WHERE reviewer = ?"
        catalog.db.execute(query, (now + LEASE_SECONDS, reviewer))


def release(catalog: Catalog, reviewer: str) -> None:
    """Delete the reviewer's lease, and all expired ones."""
    catalog.db.execute(
        "DELETE FROM review_leases WHERE reviewer = ? OR expires_at < ?", (reviewer, time.time())
    )
