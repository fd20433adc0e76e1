"""What a search does not cover."""

from collections.abc import Iterator
from typing import NamedTuple

from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.files import count_outdated, count_waiting
from ocrtriage.catalog.members import count_unlisted
from ocrtriage.catalog.reach import count_archived
from ocrtriage.catalog.search_index import count_unindexed
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.wording import command_line, counted


class Gap(NamedTuple):
    number: int
    description: str
    """Such as "3 pages still waiting for OCR"."""


def unsearched(catalog: Catalog, summary: Summary, settings: Settings) -> list[Gap]:
    """No gap is a claim that all was searched. So it takes more than the absence of the causes that are named
    here: `status` must also count every file as searchable.
    """
    if found := list(_named_gaps(catalog, summary, settings)):
        return found
    number = summary.open_files
    return [Gap(number, f"{counted(number, 'file')} in part: see status")] if number else []


def _named_gaps(catalog: Catalog, summary: Summary, settings: Settings) -> Iterator[Gap]:
    left, missing = summary.ocr, summary.gaps
    unclassified, archived = missing.unclassified_files, count_archived(catalog)
    for number, noun, why in (
        (
            left.waiting - left.waiting_protected,
            "page",
            f"still waiting for OCR: run {command_line('ocr', settings)}",
        ),
        (
            left.waiting_protected,
            "protected page",
            "still waiting for OCR: run ocr with --password-file and --store-protected-text",
        ),
        (left.failed, "page", "on which OCR failed"),
        (left.low_confidence, "page", "in part: OCR was not sure of the words"),
        (left.empty, "flagged page", "on which OCR found no further text"),
        (
            left.unchecked,
            "page",
            f"whose reading by an earlier release is not checked yet: run {command_line('ocr', settings)}",
        ),
        (missing.unreadable_pages, "page", "whose text cannot be extracted"),
        (missing.damaged_files, "damaged file", "in part: pages or content were lost"),
        (
            unclassified.get(Verdict.ENCRYPTED, 0),
            "locked file",
            "with no known password: scan with --password-file",
        ),
        (
            missing.protected_files,
            "locked file",
            "whose text is stored only with --password-file and --store-protected-text",
        ),
        (missing.unreached_files, "file", "that changed or cannot be reached since the last scan"),
        (missing.unreached_without_comments, "file", "out of reach, whose comments have not been read"),
        (
            missing.protected_without_comments,
            "locked file",
            "whose comments are read only with --password-file and --store-protected-text",
        ),
        (count_unindexed(catalog), "file", "that gained text during this search: search again"),
        (count_waiting(catalog), "file", "that a scan has not classified yet"),
        (count_excluded(catalog), "file", "that a scan once listed and a glob now excludes"),
        (count_outdated(catalog), "file", "that an earlier release may have misread: scan again"),
        (count_unlisted(catalog), "file", "whose members a scan has not listed yet"),
        (len(open_faults(catalog)), "place", "that could not be listed: see status"),
        (archived, "archived S3 object", "that must be restored first: see status"),
        (unclassified.get(Verdict.FAILED, 0) - archived, "file", "that the scan failed on"),
        (unclassified.get(Verdict.CORRUPT, 0), "corrupt file", ""),
        (unclassified.get(Verdict.UNSUPPORTED, 0), "file", "of an unsupported kind"),
    ):
        if number:
            yield Gap(number, f"{counted(number, noun)} {why}".rstrip())
