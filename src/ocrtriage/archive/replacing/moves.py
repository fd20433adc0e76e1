"""A replacement follows its copy, and its image, to where a scan has found them."""

from collections.abc import Iterator

from ocrtriage.archive.copies.fates import is_copy
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.catalog import replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of


def follow_moves(catalog: Catalog) -> None:
    with catalog.transaction():
        places = _FreePlaces(catalog)
        # Gathered first, since two files may have swapped their names.
        moved = [
            (replacements.back_to_the_original(replacements.at_path(catalog, last.path), last.digest), path)
            for last in replacements.with_copy_elsewhere(catalog)
            if (path := places.take(last.digest))
        ]
        for steps, path in moved:
            for step in steps:
                source = step.source if step.is_beside else path
                replacements.store(catalog, step._replace(path=path, source=source))
        for made in replacements.with_image_elsewhere(catalog):
            if image := places.take(made.sha256):
                replacements.store(catalog, made._replace(source=image))


class _FreePlaces:
    """The files that have a content, and no replacement that names them for it. Each is given out once."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._left: dict[str, Iterator[bytes]] = {}

    def take(self, sha256: str) -> bytes | None:
        return next(self._left.setdefault(sha256, self._free(sha256)), None)

    def _free(self, sha256: str) -> Iterator[bytes]:
        catalog = self._catalog
        for place in locations_of(catalog, sha256):
            if place.members or as_path(place.uri).is_symlink() or is_copy(catalog, place):
                continue
            as_copy = (made.digest for made in replacements.at_path(catalog, place.uri))
            as_image = (made.sha256 for made in replacements.of_source(catalog, place.uri) if made.is_beside)
            if sha256 not in (*as_copy, *as_image):
                yield place.uri
