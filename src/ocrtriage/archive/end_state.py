"""What can be searched now, what still cannot, and what to do about each cause."""

from collections import Counter

from msgspec import Struct

from ocrtriage.archive.advice import FOR_PAGES, OUTDATED, Advice, for_error
from ocrtriage.archive.commands import Commands
from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import count_outdated
from ocrtriage.catalog.open_pages import SKIPPED_CAUSES, Open


class OpenCause(Struct):
    cause: str
    description: str
    files: int
    """A file may have several causes."""
    pages: int | None
    """None where they could not be counted."""
    distinct_pages: int | None
    """The same, with identical files counted once."""
    next_step: str
    commands: list[str]


class EndState(Struct, kw_only=True):
    """Of the files that are there. Duplicates count each time."""

    searchable_files: int
    """No page of these is open, nor of any file in them."""
    searchable_pages: int
    """Their text can be had without OCR or a password, or OCR has verified them."""
    verified_pages: int
    not_searchable: list[OpenCause]
    files_replaced: int
    """Their recognised text is in the archive itself."""
    files_with_copy: int
    files_only_in_catalog: int
    """Other programs cannot find their recognised text."""
    copies_command: str
    """It writes searchable copies."""


def end_state(catalog: Catalog, summary: Summary, commands: Commands) -> EndState:
    def cause(name: str, advice: Advice, count: Open) -> OpenCause:
        pages = (count.pages or None, count.distinct_pages or None)
        steps = commands.for_advice(advice, summary.ocr.missing_languages)
        return OpenCause(name, advice.title, count.files, *pages, advice.advice, steps)

    totals, pages, homes = summary.totals, summary.open_pages, summary.homes
    verified = pages.get("verified", Open(0, 0, 0)).pages
    unstored = sum(pages[name].pages for name in SKIPPED_CAUSES if name in pages)
    causes = [cause(name, advice, pages[name]) for name, advice in FOR_PAGES.items() if name in pages]
    unread = Counter[tuple[str, Advice]]()
    for group in summary.unclassified:
        unread[for_error(group.verdict, group.code)] += group.files
    if outdated := count_outdated(catalog):
        unread["outdated", OUTDATED] = outdated
    causes += (cause(name, advice, Open(files, 0, 0)) for (name, advice), files in unread.most_common())
    return EndState(
        searchable_files=totals.files - summary.open_files,
        searchable_pages=totals.pages - totals.pages_needing_ocr + verified - unstored,
        verified_pages=verified,
        not_searchable=causes,
        files_replaced=homes.in_place,
        files_with_copy=homes.in_a_copy,
        files_only_in_catalog=homes.in_the_catalog,
        copies_command=commands.write_copies(),
    )
