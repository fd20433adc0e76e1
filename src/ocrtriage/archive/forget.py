"""Erase all that the catalog holds about some files. The files themselves are not touched."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from ocrtriage.archive.copies.fates import has_become_original
from ocrtriage.archive.copies.folder import CopyFolder, Occupant, ScannedCopies
from ocrtriage.archive.copies.outputs import gone_folders
from ocrtriage.archive.copies.parts import remove_parts
from ocrtriage.catalog import copies, erasure, feed, forgetting, locations, members, replacements, withholding
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.copies import CopyRecord
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.forgetting import ListedFile, Places
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.errors import OcrtriageError, UsageError, cause_of
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location, Remark, path_text
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.sources.source import Source, uri_of


@dataclass
class Forgotten:
    files: int = 0
    duplicates: list[Location] = field(default_factory=list)
    """Other files with the same content. Its text stays in the catalog for them."""
    copies_removed: int = 0
    copies_kept: list[Location] = field(default_factory=list)
    copies_out_of_reach: list[Location] = field(default_factory=list)
    """Their output folder has gone."""
    copies_failed: list[Remark] = field(default_factory=list)
    backups_kept: list[Location] = field(default_factory=list)
    """The originals of replaced files. `restore` can still put them back."""
    pdfs_beside: list[Location] = field(default_factory=list)
    """What `replace` put beside the images. They are forgotten too, but are still on disk, with the words."""
    related: list[Location] = field(default_factory=list)
    """Their text stays, and may have the same words: a PDF's image, or an image's PDF that was edited."""


def forget(
    catalog: Catalog,
    paths: Sequence[str | os.PathLike[str]],
    *,
    prune: bool = False,
    confirm: Callable[[int], object] = lambda files: None,
    reporter: Reporter = SILENT,
) -> Forgotten:
    """Erase the catalog's record of the files at or below these paths.

    `confirm` gets their number, and may raise to stop. `prune` removes their copies.
    """
    places = [Source(uri_of(path)) for path in paths]
    with catalog.exclusive_of_all(), ExitStack() as stack:
        gone = set(gone_folders(catalog))
        held = {key: file for place in places for key, file in _held(catalog, place, gone).items()}
        names = Places((place.uri, place.prefix) for place in places)
        held |= _pdfs_beside(catalog, names)
        extracted = {
            uri: sha256
            for place in places
            for uri, sha256 in forgetting.extracted_within(catalog, place.uri, place.prefix).items()
        }
        done = Forgotten(len(held) + len(extracted.keys() - {file.location.uri for file in held.values()}))
        confirm(done.files)
        stack.enter_context(recorded(catalog, "forget"))
        held |= forgetting.earlier_names(catalog, held)
        records = _copies(catalog, places, held.values())
        scanned_copies = ScannedCopies(catalog)
        for uri in (uri for record in records for uri in scanned_copies.paths_of(record)):
            scanned = forgetting.listed_within(catalog, uri, Source(uri).prefix)
            held |= scanned | forgetting.earlier_names(catalog, scanned)
        remove_parts(catalog)
        named = {file.location.uri for file in held.values()}
        replaced = [made for made in replacements.every(catalog) if made.path in names or made.path in named]
        done.backups_kept = _settle_replacements(catalog, replaced)
        folders = {
            path: CopyFolder(catalog, path, b"", reporter=reporter)
            for path in {record.folder for record in records}
        }
        for record in records:
            if record.folder not in gone:
                _settle_copy(folders[record.folder], record, prune, done)
            elif record.folder not in names:
                done.copies_out_of_reach.append(Location(record.path))
        with catalog.transaction():
            for folder in filter(names.__contains__, gone):
                copies.drop_output_folder(catalog, folder)
            forgetting.forget_locations(catalog, held)
            forgetting.forget_names(catalog, names)
            forgetting.forget_names(catalog, _exactly(held.values()))
            shared = forgetting.forget_contents(
                catalog, {file.sha256 for file in held.values() if file.sha256}.union(extracted.values())
            )
            members.settle_inherited_encryption(catalog)
            withholding.withhold_locked_text(catalog)
            erasure.request_rewrite(catalog)
        feed.note_changes(catalog)
        done.duplicates = sorted((at for sha256 in shared for at in locations_of(catalog, sha256)), key=bytes)
        _name_counterparts(catalog, names, done)
        if not erasure.purge(catalog):
            raise OcrtriageError(
                "The files are forgotten, but another program is reading the catalog, so their words are"
                " still in its log. Close that program, and run this again."
            )
    return done


def _pdfs_beside(catalog: Catalog, images: Places) -> dict[int, ListedFile]:
    """The PDFs that `replace` made of these images. One that has other content by now is the user's own."""
    held: dict[int, ListedFile] = {}
    for made in replacements.every(catalog):
        if made.is_beside and made.source in images:
            written = {step.digest for step in replacements.at_path(catalog, made.path)}
            found = forgetting.listed_within(catalog, made.path, made.path + MEMBER_SEPARATOR)
            held |= {key: file for key, file in found.items() if file.sha256 in written}
    return held


def _name_counterparts(catalog: Catalog, names: Places, done: Forgotten) -> None:
    """Report the other half of each image and PDF of which only one was named. It still has the words."""
    for made in replacements.every(catalog):
        if made.is_beside and (made.source in names) != (made.path in names):
            other = made.path if made.source in names else made.source
            if any(not known.deleted for known in locations.look_up(catalog, [other]).values()):
                done.related.append(Location(other))
            elif other == made.path and os.path.lexists(other):
                done.pdfs_beside.append(Location(other))


def _settle_replacements(catalog: Catalog, replaced: Iterable[Replacement]) -> list[Location]:
    """Drop the records that `restore` cannot need any more, and return the backups that remain."""
    kept = []
    for made in replaced:
        if made.backup and os.path.lexists(made.backup):
            kept.append(Location(made.backup))
        elif not os.path.lexists(made.path):
            replacements.drop(catalog, made)
    return kept


def _held(catalog: Catalog, place: Source, gone_outputs: set[bytes]) -> dict[int, ListedFile]:
    """The catalog's locations at or below a place. Raises if it holds nothing at all there."""
    held = forgetting.listed_within(catalog, place.uri, place.prefix)
    if not (
        held
        or place.uri in gone_outputs
        or forgetting.is_named(catalog, place.uri, place.prefix)
        or copies.copies_made_within(catalog, place.uri, place.prefix)
        or forgetting.extracted_within(catalog, place.uri, place.prefix)
        or replacements.any_within(catalog, place.uri, place.prefix)
        or replacements.of_source(catalog, place.uri)
        or erasure.is_due(catalog)
    ):
        advice = " Name the outermost file, not a member." if MEMBER_SEPARATOR in place.uri else ""
        raise UsageError(f"The catalog holds nothing at {path_text(place.uri)}.{advice}")
    return held


def _exactly(files: Iterable[ListedFile]) -> Places:
    """These files' paths without what lies below them, since an earlier name may be a folder's by now."""
    return Places((bytes(file.location), bytes(file.location) + MEMBER_SEPARATOR) for file in files)


def _copies(catalog: Catalog, places: Sequence[Source], files: Iterable[ListedFile]) -> list[CopyRecord]:
    """The copies that were made from these files, or from any in these places."""
    records = [record for p in places for record in copies.copies_made_within(catalog, p.uri, p.prefix)]
    within = Places((place.uri, place.prefix) for place in places)
    for file in (file for file in files if file.location.uri not in within):
        records += (c for c in copies.copies_of(catalog, file.location) if c.sha256 in (None, file.sha256))
    return sorted({record.path: record for record in records}.values(), key=lambda record: record.path)


def _settle_copy(folder: CopyFolder, record: CopyRecord, prune: bool, done: Forgotten) -> None:
    """Remove a forgotten file's copy if `prune`, or else report it.

    A copy that stays keeps its record, which is the proof that lets `--prune` remove it later.
    """
    try:
        found = folder.occupant(record.path, record)
        is_pruned = prune and found is Occupant.OUR_COPY and not has_become_original(record)
        if is_pruned or found is Occupant.NOTHING:
            done.copies_removed += folder.remove(record) is Occupant.OUR_COPY
        else:
            done.copies_kept.append(Location(record.path))
    except OSError as error:
        done.copies_failed.append(Remark(Location(record.path), cause_of(error)))
