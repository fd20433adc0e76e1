"""Places that the catalog has files in, and that are no longer there."""

import os

from ocrtriage.catalog import faults, locations, runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Notice, NoticeKind
from ocrtriage.sources.source import Source


def mark_gone_places(catalog: Catalog, run: int) -> None:
    """Nothing is deleted, since a folder that was moved looks just like a share that is not mounted."""
    suspects = {
        *runs.scanned_sources(catalog),
        *(fault.uri for fault in faults.open_faults(catalog)),
        *locations.unseen_duplicates(catalog, run),
    }
    gone: list[Source] = []
    for source in sorted(map(Source, suspects), key=lambda source: source.prefix):
        is_known = gone and source.prefix.startswith(gone[-1].prefix)
        if not is_known and source.is_gone and locations.any_within(catalog, source.uri, source.prefix):
            gone.append(_outermost_missing(source))
    with catalog.transaction():
        locations.mark_missing(catalog, ((place.uri, place.prefix) for place in gone))
        runs.pair_missing(catalog, run)
        notices = (Notice(place.uri, NoticeKind.GONE, "it is missing or empty") for place in gone)
        faults.replace_gone(catalog, run, notices)


def _outermost_missing(source: Source) -> Source:
    parent = Source(os.path.dirname(source.uri))  # noqa: PTH120
    return _outermost_missing(parent) if parent != source and parent.is_missing else source
