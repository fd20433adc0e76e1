"""The files and folders to which a user limits `replace` or `restore`."""

import os
from collections.abc import Sequence

from ocrtriage.archive.exclusion import excluded_error
from ocrtriage.catalog import replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded_within
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import count_within
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import path_text
from ocrtriage.sources.source import Source, uri_of


def chosen_places(catalog: Catalog, paths: Sequence[str | os.PathLike[str]]) -> Places | None:
    """None stands for everything."""
    places = [(source.uri, source.prefix) for source in map(Source, map(uri_of, paths))]
    for place in places:
        refuse_excluded_place(catalog, *place)
        if not (count_within(catalog, *place) or replacements.any_within(catalog, *place)):
            raise UsageError(f"The catalog holds nothing at {path_text(place[0])}.")
    return Places(places) if places else None


def refuse_excluded_place(catalog: Catalog, uri: bytes, prefix: bytes) -> None:
    if 0 < count_excluded_within(catalog, uri, prefix) == count_within(catalog, uri, prefix):
        raise excluded_error(uri)
