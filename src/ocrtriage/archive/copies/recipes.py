"""What goes into a content's searchable copy, and what the making of it tells the catalog."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import best_result_ids, load_ocr_result, withdraw_verified
from ocrtriage.catalog.ocr_work import FlaggedContent
from ocrtriage.catalog.replacements import last_result_in
from ocrtriage.jobs.copy import CopyJob
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import Doubt, OcrConfig, OcrStatus
from ocrtriage.settings import Settings, detection_part

PDFA = " pdfa"
"""Ends the recipe of a copy that was to be PDF/A."""
_METHOD = "appended"
"""Starts every recipe. A new one has all copies written again."""


def recipe_of(catalog: Catalog, content: FlaggedContent) -> str:
    """A string that names the OCR results that a copy embeds. If it changes, the copy is written again."""
    results = best_result_ids(catalog, content.sha256)
    pages = (f"{p.number}:{p.reason}:{results.get(p.number, 'unstored')}" for p in content.pages)
    return " ".join([_METHOD, *pages])


def is_ready(content: FlaggedContent, settings: Settings) -> bool:
    """Whether a copy can be made: OCR has tried every page, or a password lets it read them on the way."""
    return all(page.best for page in content.pages) or bool(content.protected and settings.password_file)


def has_its_text(catalog: Catalog, content: FlaggedContent) -> bool:
    """Whether this content is a copy that replaced its original, and has had no better reading since."""
    last = last_result_in(catalog, content.sha256)
    return last is not None and max(best_result_ids(catalog, content.sha256).values(), default=0) <= last


def copy_job(
    catalog: Catalog,
    content: FlaggedContent,
    sources: Sequence[Location],
    part: Path,
    config: OcrConfig,
    settings: Settings,
    *,
    pdfa: bool = False,
) -> CopyJob:
    """Build the job that writes a content's searchable copy to `part`, from its best OCR results."""
    results = best_result_ids(catalog, content.sha256)
    return CopyJob(
        sha256=content.sha256,
        sources=tuple(sources),
        part=bytes(part),
        read=tuple((p.reason, load_ocr_result(catalog, results[p.number])) for p in content.pages if p.best),
        unread=tuple((page.reason, page.number) for page in content.pages if page.best is None),
        config=config,
        detection=detection_part(settings),
        pdfa=pdfa,
    )


def withdraw_disputed(catalog: Catalog, job: CopyJob, flagged: Collection[int]) -> int:
    """Downgrade the verified pages that a scan of the copy would still flag, and return how many."""
    verified = (read.page for _, read in job.read if read.outcome is OcrStatus.VERIFIED)
    if disputed := [page for page in verified if page in flagged]:
        with catalog.transaction():
            withdraw_verified(catalog, job.sha256, disputed, Doubt.COPY_CHECK)
    return len(disputed)
