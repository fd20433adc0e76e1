"""Contents with pages that stayed uncertain for want of a language's data."""

from collections.abc import Collection

from ocrtriage.catalog.database import Catalog

_AWAITED = """
    FROM analyses a CROSS JOIN pages p ON p.analysis = a.id,
        json_each(CAST(p.evidence AS TEXT), '$.missing_languages') language
    WHERE a.pages_awaiting_probe
"""


def awaited_languages(catalog: Catalog) -> list[str]:
    return [name for (name,) in catalog.db.execute(f"SELECT DISTINCT language.value {_AWAITED} ORDER BY 1")]


def expire_awaiting(catalog: Catalog, installed: Collection[str]) -> None:
    """Have those that waited for one of these classified again."""
    with catalog.transaction():
        catalog.db.executemany(
            f"UPDATE analyses SET fingerprint = '' WHERE id IN (SELECT a.id {_AWAITED} AND value = ?)",
            ((name,) for name in awaited_languages(catalog) if name in installed),
        )
