"""The output folders that are mirrors."""

from typing import NamedTuple

from ocrtriage.catalog.copies import IS_ORIGINAL
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Location


class Mirror(NamedTuple):
    pdfa: bool


def mirror_folders(catalog: Catalog) -> dict[bytes, Mirror]:
    rows = catalog.db.execute("SELECT folder, pdfa FROM outputs WHERE mirror")
    return {folder: Mirror(bool(pdfa)) for folder, pdfa in rows}


def store_mirror(catalog: Catalog, folder: bytes, mirror: Mirror) -> None:
    with catalog.transaction():
        catalog.db.execute("UPDATE outputs SET mirror = 1, pdfa = ? WHERE folder = ?", (mirror.pdfa, folder))


def images_with_name_taken(catalog: Catalog) -> set[Location]:
    """A file of the archive has the name of their copy, and is not that copy."""
    rows = catalog.db.execute(
        """SELECT l.uri FROM analyses a CROSS JOIN locations l ON l.analysis = a.id
           CROSS JOIN locations pdf ON pdf.uri = CAST(l.uri || '.pdf' AS BLOB) AND pdf.parent = 0
           WHERE a.media_type LIKE 'image/%' AND NOT l.parent AND pdf.change != 'deleted' AND NOT EXISTS (
               SELECT 1 FROM replacements WHERE path = pdf.uri AND digest = pdf.sha256 AND source = l.uri)"""
    )
    return {Location(uri) for (uri,) in rows}


def count_unmirrored(catalog: Catalog) -> int:
    """Files that some mirror has no record of."""
    query = f"""SELECT count(DISTINCT l.id) FROM outputs o CROSS JOIN locations l
        WHERE mirror AND parent = 0 AND change != 'deleted' AND {IS_ORIGINAL} AND NOT excluded
          AND NOT EXISTS (SELECT 1 FROM replacements WHERE path = l.uri AND backup IS NULL) AND NOT EXISTS (
            SELECT 1 FROM copies INDEXED BY copies_by_source
            WHERE source = l.uri AND member = x'' AND folder = o.folder AND NOT orphaned)"""
    return catalog.count(query)
