"""Erase all that the catalog holds about some files. The files themselves are not touched."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ocrtriage.archive.copies.folder import CopyFolder, Occupant, remove_parts
from ocrtriage.catalog import copies, erasure, forgetting, members, withholding
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location, path_text
from ocrtriage.sources.source import Source, uri_of


@dataclass
class Forgotten:
    files: int = 0
    duplicates: list[Location] = field(default_factory=list)
    """Other files with the same content. Its text stays in the catalog for them."""
    copies_removed: int = 0
    copies_kept: list[Location] = field(default_factory=list)


def forget(
    catalog: Catalog,
    paths: Sequence[str | os.PathLike[str]],
    *,
    prune: bool = False,
    confirm: Callable[[int], object] = lambda files: None,
) -> Forgotten:
    """`confirm` hears how many files there are, and may raise to stop. `prune` removes their copies."""
    places = [Source(uri_of(path)) for path in paths]
    with catalog.exclusive("scan"), catalog.exclusive("ocr"), catalog.exclusive("audit"):
        held = [_held(catalog, place) for place in places]
        done = Forgotten(sum(within.files for within in held))
        confirm(done.files)
        for place in places:
            _settle_copies(catalog, place, prune, done)
        with catalog.transaction():
            for place in places:
                forgetting.forget_places(catalog, place.uri, place.prefix)
            shared = forgetting.forget_contents(catalog, set().union(*(within.contents for within in held)))
            members.settle_inherited_encryption(catalog)
            withholding.follow_locks(catalog)
            erasure.request_rewrite(catalog)
        done.duplicates = sorted((at for sha256 in shared for at in locations_of(catalog, sha256)), key=bytes)
        if not erasure.purge(catalog):
            raise OcrtriageError(
                "The files are forgotten, but another program is reading the catalog, so their words are"
                " still in its log. Close that program, and run this again."
            )
    return done


def _held(catalog: Catalog, place: Source) -> forgetting.Held:
    held = forgetting.held_within(catalog, place.uri, place.prefix)
    if held is None and not (
        copies.copies_made_within(catalog, place.uri, place.prefix) or erasure.is_due(catalog)
    ):
        advice = " Name the outermost file, not a member." if MEMBER_SEPARATOR in place.uri else ""
        raise UsageError(f"The catalog holds nothing at {path_text(place.uri)}.{advice}")
    return held or forgetting.Held(0, set())


def _settle_copies(catalog: Catalog, place: Source, prune: bool, done: Forgotten) -> None:
    """A copy that stays keeps its record, which is the proof that lets `--prune` remove it later."""
    remove_parts(catalog)
    for record in copies.copies_made_within(catalog, place.uri, place.prefix):
        folder = CopyFolder(catalog, record.folder, b"")
        found = folder.occupant(record.path, record)
        is_needed = os.path.realpath(record.source.uri) == record.path  # a link has made it the original
        if (
            found is Occupant.NOTHING
            or record.refusal
            or (prune and found is Occupant.OUR_COPY and not is_needed)
        ):
            done.copies_removed += folder.remove(record) is Occupant.OUR_COPY
        else:
            done.copies_kept.append(Location(record.path))
