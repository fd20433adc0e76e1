"""The records of JSON Lines, Parquet and CSV."""

from collections.abc import Iterator
from itertools import groupby

from ocrtriage.archive.exports.page_text import pages_for_index
from ocrtriage.archive.exports.rows import Row, deletion_rows, file_row, page_row
from ocrtriage.archive.exports.selection import Selection
from ocrtriage.catalog import feed
from ocrtriage.model.locations import Location


def records(selection: Selection) -> Iterator[Row]:
    yield from _pages(selection) if selection.options.pages else _files(selection)
    if selection.since is not None:
        for deletion in feed.deletions(selection.catalog, selection.since):
            yield from deletion_rows(deletion, pages=selection.options.pages)


def _files(selection: Selection) -> Iterator[Row]:
    return (file_row(file) | _change(selection, file.location) for file in selection.files())


def _pages(selection: Selection) -> Iterator[Row]:
    for (location, sha256), pages in groupby(selection.pages(), lambda page: (page.location, page.sha256)):
        rows, change = map(page_row, pages), _change(selection, location)
        if selection.options.text:
            texts = pages_for_index(selection, location, sha256)
            yield from (row | fields | change for row, (_, fields) in zip(rows, texts, strict=True))
        else:
            yield from (row | change for row in rows)


def _change(selection: Selection, location: Location) -> Row:
    if selection.since is None:
        return {}
    return {"change": feed.change_of(selection.catalog, location, selection.since)}
