"""Hold the readings that earlier versions stored to the present rules.

Format 5 called a page verified on the engine's confidence alone, and a copy must not repeat that claim.
"""

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import load_ocr_result, store_assessment, unassessed_results
from ocrtriage.jobs.batches import in_batches
from ocrtriage.model.progress import SILENT, Reporter

_BATCH = 200


def reassess_stored(catalog: Catalog, sha256: str | None = None, reporter: Reporter = SILENT) -> None:
    """Work out and store new outcomes for earlier versions' readings, of one content or of all.

    It needs only their stored words, and no file.
    """
    due = unassessed_results(catalog, sha256)
    if not due:
        return
    from ocrtriage.ocr.reassess import reassess

    reporter.start("Checking earlier readings", len(due), "pages")
    for batch in in_batches(due, _BATCH):
        with catalog.transaction():
            for result, read_with, reason in batch:
                store_assessment(
                    catalog, result, reassess(load_ocr_result(catalog, result), read_with, reason)
                )
        reporter.advance(len(batch))
