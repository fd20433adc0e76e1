"""Everything that someone has to attend to, by cause, with what to do about it."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ocrtriage.archive import advice
from ocrtriage.archive.advice import Advice
from ocrtriage.archive.audit.statement import Statement
from ocrtriage.archive.status import Status, files_not_written
from ocrtriage.archive.summary import example_of
from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import NOT_FINISHED
from ocrtriage.catalog.files import faulty_files, places_of
from ocrtriage.catalog.labels import PageKey, label_of
from ocrtriage.catalog.open_pages import open_files
from ocrtriage.catalog.spooling import SortedItems
from ocrtriage.model.locations import NoticeKind
from ocrtriage.wording import counted, printable

# The pages of the other causes need only the next OCR run.
_LISTED = advice.FOR_PAGES.keys() - {"waiting", "unchecked"}


class Group(NamedTuple):
    cause: Advice
    count_text: str
    size: int
    items: Iterator[tuple[str, str]]
    """Paths, each with its own message."""


def by_cause(catalog: Catalog, status: Status, pages: str, root: str) -> list[Group]:
    """Group everything that needs attention by cause, the worst first.

    `pages` is the table name from `saved_ocr_pages`. The prefix `root` is removed from each path.
    """
    ranks = {cause: rank for rank, cause in enumerate(advice.WORST_FIRST)}
    found = chain(_places(status), _audited_pages(catalog, status.audit), _files(catalog, pages))
    items = SortedItems(
        catalog,
        ((ranks[cause], printable(path.removeprefix(root)), printable(why)) for cause, path, why in found),
    )
    without_paths = dict(_without_paths(status))
    return [
        Group(
            cause,
            counted(size, cause.noun) if size else without_paths[cause],
            size,
            items.of(rank),
        )
        for cause, rank in ranks.items()
        if (size := items.count(rank)) or cause in without_paths
    ]


def _without_paths(status: Status) -> Iterator[tuple[Advice, str]]:
    """Yield the causes that have a count and no list of files."""
    state, waiting = status.last_run and status.last_run.state, status.totals.waiting
    if state == "interrupted":
        yield advice.UNFINISHED, f"{counted(waiting, 'file')} still to be checked" if waiting else ""
    elif waiting and state != "running":
        yield advice.WAITING, counted(waiting, "file")
    if status.audit and status.audit.is_stale:
        yield advice.STALE_AUDIT, ""
    for cause in status.end_state.not_searchable:
        if cause.cause == "outdated":
            yield advice.OUTDATED, counted(cause.files, "file")


def _places(status: Status) -> Iterator[tuple[Advice, str, str]]:
    """Yield the cause, path and message for each place that has gone or could not be listed."""
    is_unfinished = status.last_run and not status.last_run.finished_at
    for place in status.places:
        if place.kind is NoticeKind.GONE:
            yield advice.GONE, place.path, place.message
        elif not (is_unfinished and place.message == NOT_FINISHED):
            yield advice.UNLISTED, place.path, place.message


def _audited_pages(catalog: Catalog, audit: Statement | None) -> Iterator[tuple[Advice, str, str]]:
    """Yield the audit's missed and unchecked pages that still exist, and that nobody has looked at since."""
    if audit is None:
        return
    waiting = set(unreviewed_misses(catalog))
    for miss in audit.misses:
        if (miss.sha256, miss.page) in waiting:
            yield advice.MISSED, miss.path, f"page {miss.page}"
    for page in () if audit.is_stale else audit.unchecked:
        if places_of(catalog, page.sha256) and not label_of(catalog, PageKey(page.sha256, page.page)):
            yield advice.NOT_AUDITED, page.path, f"page {page.page}: {page.error}"


def _files(catalog: Catalog, pages: str) -> Iterator[tuple[Advice, str, str]]:
    """Yield the cause, path and message for each file that has an error, open pages or no searchable form."""
    for file in faulty_files(catalog):
        if file.error:
            cause = advice.for_file(file.verdict, file.error.code, file.media_type)
            yield cause, str(file.location), file.error.message
    for open_file in open_files(catalog, pages, _LISTED):
        example = example_of(open_file)
        yield advice.FOR_PAGES[open_file.cause], example.path, example.message
    for name, example in files_not_written(catalog):
        yield advice.FOR_FAULTS[name], example.path, example.message
