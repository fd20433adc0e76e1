"""Text that was stored while its file lay in the open, once that file is locked away."""

import time

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.erasure import erase_extracted
from ocrtriage.catalog.revisions import mark_changed


def withhold_locked_text(catalog: Catalog) -> None:
    """Withhold the text of contents that now lie in locked files alone, and release it for those that do not.

    Call it in a scan's last transaction.
    """
    db = catalog.db
    locked = db.execute(
        "INSERT INTO locked_away SELECT sha256, ? FROM analyses"
        " WHERE inherits_encryption AND sha256 NOT IN (SELECT sha256 FROM locked_away) RETURNING sha256",
        (time.time(),),
    )
    for (sha256,) in locked.fetchall():
        erase_extracted(catalog, sha256)
        db.execute("INSERT INTO withheld_ocr_results SELECT * FROM ocr_results WHERE sha256 = ?", (sha256,))
        db.execute("DELETE FROM ocr_results WHERE sha256 = ?", (sha256,))
    opened = db.execute(
        "DELETE FROM locked_away WHERE EXISTS (SELECT 1 FROM analyses a"
        " WHERE a.sha256 = locked_away.sha256 AND page_count AND NOT inherits_encryption) RETURNING sha256"
    )
    for (sha256,) in opened.fetchall():
        _release(catalog, sha256)


def release_withheld_text(catalog: Catalog) -> None:
    """Put all withheld OCR results back, since the user has asked for protected files' text to be stored."""
    with catalog.transaction():
        for (sha256,) in catalog.db.execute("SELECT DISTINCT sha256 FROM withheld_ocr_results").fetchall():
            _release(catalog, sha256)


def withheld_contents(catalog: Catalog) -> dict[str, int]:
    """Map the hash of each locked-away content that has no text stored to its page count."""
    query = (
        "SELECT sha256, page_count FROM locked_away CROSS JOIN contents USING (sha256)"
        " WHERE sha256 NOT IN extracted AND sha256 NOT IN (SELECT sha256 FROM ocr_results)"
    )
    return dict(catalog.db.execute(query))


def _release(catalog: Catalog, sha256: str) -> None:
    """Move a content's withheld OCR results back among the others."""
    db = catalog.db
    db.execute("UPDATE withheld_ocr_results SET id = NULL WHERE sha256 = ?", (sha256,))  # it may be in use
    released = db.execute(
        "INSERT OR IGNORE INTO ocr_results SELECT * FROM withheld_ocr_results WHERE sha256 = ?", (sha256,)
    )
    if released.rowcount:
        mark_changed(catalog, sha256)
    db.execute("DELETE FROM withheld_ocr_results WHERE sha256 = ?", (sha256,))
