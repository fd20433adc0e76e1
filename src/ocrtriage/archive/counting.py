"""Counting what has changed, at the end of a command that may have changed much."""

from collections.abc import Callable
from functools import partial

from ocrtriage.archive.copies.following import fates
from ocrtriage.catalog import audits, files, members, ocr_results, ocr_work, open_pages, reach, texts, totals
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.mirrors import count_unmirrored
from ocrtriage.catalog.sampling import has_skipped_pages

FIGURES: tuple[Callable[[Catalog], object], ...] = (
    totals.count_totals,
    ocr_work.backlog,
    files.count_unclassified,
    files.first_unclassified,
    files.count_outdated,
    open_pages.open_pages,
    open_pages.count_open_files,
    open_pages.count_homes,
    texts.gaps,
    reach.count_archived,
    members.count_unlisted,
    ocr_results.has_protected_results,
    audits.last_classifying_run,
    count_unmirrored,
    partial(has_skipped_pages, protected=False),
)


def count_ahead(catalog: Catalog) -> None:
    """It only spares the next `status` or `search` the wait. They count whatever has not been counted."""
    with catalog.snapshot():
        for figure in FIGURES:
            figure(catalog)
        list(fates(catalog))
