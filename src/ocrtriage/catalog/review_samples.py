"""The samples that `review` keeps until they are finished."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey
from ocrtriage.model.results import Verdict

_ANSWERED_AT = "(SELECT answered_at FROM labels l WHERE l.sha256 = {0} AND l.page = {1})"
_IN_THE_ARCHIVE = "EXISTS (SELECT 1 FROM contents WHERE sha256 = p.sha256 AND page_count >= p.page)"


class SampleOptions(NamedTuple):
    size: int
    seed: int
    verdicts: frozenset[Verdict]
    unlocked: bool


class SampledPage(NamedTuple):
    key: PageKey
    earlier: float | None
    """The time of the answer that it had when it was drawn. That answer does not count for the sample."""


class SetAside(StrEnum):
    """Why a page could not be shown."""

    ABSENT = "absent"
    FAULTY = "faulty"


class KeptSample(NamedTuple):
    id: int
    options: SampleOptions
    has_open_pages: bool
    absent: set[str]
    """The unanswered contents whose files were not there. They may come back."""


def kept_samples(catalog: Catalog) -> Iterator[KeptSample]:
    """Yield the unfinished samples, the latest first, and drop finished ones. Call it in a transaction."""
    answered_at = _ANSWERED_AT.format("p.sha256", "p.page")
    for key, size, seed, verdicts, unlocked in catalog.db.execute(
        "SELECT * FROM review_samples ORDER BY id DESC"
    ).fetchall():
        left = catalog.db.execute(
            "SELECT sha256, set_aside FROM review_pages p WHERE sample = ? AND set_aside IS NOT ?"
            f" AND coalesce({answered_at}, earlier) IS earlier AND {_IN_THE_ARCHIVE}",
            (key, SetAside.FAULTY),
        ).fetchall()
        if not left:
            drop_sample(catalog, key)
            continue
        chosen = frozenset(Verdict(name) for name in verdicts.split(",") if name)
        is_open, absent = any(not why for _, why in left), {sha256 for sha256, why in left if why}
        yield KeptSample(key, SampleOptions(size, seed, chosen, bool(unlocked)), is_open, absent)


def add_sample(catalog: Catalog, options: SampleOptions) -> int:
    row = options.size, options.seed, ",".join(sorted(options.verdicts)), options.unlocked
    return catalog.db.execute("INSERT INTO review_samples VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0


def drop_sample(catalog: Catalog, sample: int) -> None:
    catalog.db.execute("DELETE FROM review_samples WHERE id = ?", (sample,))


def put_first(catalog: Catalog, sample: int, keys: Sequence[PageKey]) -> None:
    """Put these pages at the front of a sample. Each then waits for an answer, whatever answer it has now."""
    query = "SELECT coalesce(min(position), 0) FROM review_pages WHERE sample = ?"
    (first,) = catalog.db.execute(query, (sample,)).fetchone()
    catalog.db.executemany(
        f"REPLACE INTO review_pages SELECT sha256, ?2, ?3, ?4, {_ANSWERED_AT.format('?1', '?2')}, NULL"
        " FROM analyses WHERE sha256 = ?1",
        ((*key, sample, position) for position, key in enumerate(keys, first - len(keys))),
    )


def sampled_pages(catalog: Catalog, sample: int) -> list[SampledPage]:
    """The sample's pages in order, leaving out those that no file has any more."""
    rows = catalog.db.execute(
        f"SELECT sha256, page, earlier FROM review_pages p WHERE sample = ? AND {_IN_THE_ARCHIVE}"
        " ORDER BY position",
        (sample,),
    )
    return [SampledPage(PageKey(sha256, page), earlier) for sha256, page, earlier in rows]


def set_aside(catalog: Catalog, key: PageKey, why: SetAside | None) -> None:
    """Record why a page could not be shown, or with None clear that.

    It writes only for a change, since a write has to wait for a scan's.
    """
    differs = "sha256 = ?1 AND page = ?2 AND set_aside IS NOT ?3"
    if catalog.has_row(f"SELECT 1 FROM review_pages WHERE {differs}", (*key, why)):
        catalog.db.execute(f"UPDATE review_pages SET set_aside = ?3 WHERE {differs}", (*key, why))
