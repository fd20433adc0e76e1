"""The counts that take a pass over every file. They are saved until the catalog is next written to."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby, islice

import msgspec
from msgspec import Struct

from ocrtriage.archive.copies.fates import Fate
from ocrtriage.archive.copies.outputs import gone_folders, unsettled_copies
from ocrtriage.catalog.backlog import Backlog, backlog, progress, saved_ocr_pages
from ocrtriage.catalog.copies import count_unmirrored
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.feed import note_changes
from ocrtriage.catalog.files import EXAMPLES, Cause, Example
from ocrtriage.catalog.open_pages import (
    OpenCount,
    TextWhereabouts,
    UnfinishedFile,
    count_open_files,
    count_text_whereabouts,
    open_files,
    open_pages,
)
from ocrtriage.catalog.texts import Gaps, gaps
from ocrtriage.catalog.totals import Totals, count_totals, count_unclassified
from ocrtriage.version import __version__
from ocrtriage.wording import named_pages

_FAULTY = ("damaged", "failed", "unextractable", "protected", "waiting_protected")
"""The causes for which `status` names files."""


class Summary(Struct, frozen=True, kw_only=True):
    totals: Totals
    ocr: Backlog
    """The pages that need OCR or have had it."""
    flagged: Backlog
    unclassified: list[Cause]
    open_pages: dict[str, OpenCount]
    open_files: int
    examples: dict[str, list[Example]]
    """By the keys of `open_pages`."""
    homes: TextWhereabouts
    gone_folders: list[bytes]
    """The output folders whose copies `homes` leaves out."""
    gaps: Gaps
    unmirrored: int
    copies: list[tuple[Fate, bytes]]
    """The paths of the copies whose fate is not KEEP."""


def count_summary(catalog: Catalog) -> Summary:
    """Count everything anew, ignoring what is saved."""
    pages, gone = saved_ocr_pages(catalog), gone_folders(catalog)
    faulty = groupby(open_files(catalog, pages, _FAULTY), lambda file: file.cause)
    return Summary(
        totals=count_totals(catalog, pages=pages),
        ocr=progress(catalog, pages),
        flagged=backlog(catalog, pages),
        unclassified=count_unclassified(catalog),
        open_pages=open_pages(catalog, pages),
        open_files=count_open_files(catalog, pages),
        examples={cause: list(map(example_of, islice(files, EXAMPLES))) for cause, files in faulty},
        homes=count_text_whereabouts(catalog, pages, gone),
        gone_folders=gone,
        gaps=gaps(catalog),
        unmirrored=count_unmirrored(catalog),
        copies=list(unsettled_copies(catalog)),
    )


def example_of(file: UnfinishedFile) -> Example:
    """A file's path, and a note of its unsearchable pages and their error."""
    if not file.pages:
        return Example(str(file.location), "some content was lost" if file.cause == "damaged" else "")
    pages = named_pages(file.pages)
    return Example(str(file.location), f"{pages}: {file.error}" if file.error else pages)


def saved_summary(catalog: Catalog) -> Summary | None:
    """The saved summary, or None if the catalog was written to since or another version counted it."""
    row = catalog.db.execute("SELECT counts FROM summary WHERE version = ?", (__version__,)).fetchone()
    with suppress(msgspec.DecodeError):
        return msgspec.msgpack.decode(row[0], type=Summary) if row else None
    return None


@contextmanager
def summarised(catalog: Catalog) -> Iterator[Summary]:
    """Open a snapshot of the catalog and give its summary. One that had to be counted is saved afterwards."""
    with catalog.snapshot():
        saved = saved_summary(catalog)
        if saved and saved.gone_folders != gone_folders(catalog):
            saved = None
        summary = saved or count_summary(catalog)
        yield summary
        if not saved:
            # SQLite refuses this at once if the catalog is busy, read-only or newer than the snapshot.
            with suppress(sqlite3.OperationalError), catalog.db:
                row = __version__, msgspec.msgpack.encode(summary)
                catalog.db.execute("REPLACE INTO summary (rowid, version, counts) VALUES (1, ?, ?)", row)


def finish_writing(catalog: Catalog) -> Summary:
    """Update the change feed and the summary after a long command, so that the next one need not wait."""
    note_changes(catalog)
    with summarised(catalog) as summary:
        return summary
