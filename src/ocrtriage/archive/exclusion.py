"""What no command reads, copies or changes: all that the setting `exclude` or the last scan leaves out.

Such files are marked in the catalog, which then offers them to no caller. Any command may mark a file, and
only a scan takes a mark away. So a command that lacks the setting cannot undo it for the others.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property

from ocrtriage.catalog import exclusions, runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import S3_SCHEME, path_text
from ocrtriage.settings import Settings
from ocrtriage.sources.folders import absolute
from ocrtriage.sources.selection import NO_FOLDER, Selection
from ocrtriage.sources.source import Source


@contextmanager
def open_catalog(settings: Settings, *, create: bool = False) -> Iterator[Catalog]:
    """Open the catalog for a command, with every exclusion in force."""
    with Catalog(settings.catalog, create=create) as catalog:
        apply_scans_globs(catalog)
        apply_setting(catalog, settings.exclude)
        yield catalog


def apply_scans_globs(catalog: Catalog) -> None:
    """Exclude the files that the latest scans' globs leave out, even if a scan died before listing them."""
    scans = runs.latest_scans(catalog, unapplied=True)
    for uri, (run, options) in scans.items():
        prefix, selection = Source(uri).prefix, Selection(options.include, options.exclude)
        for uris in exclusions.included_files(catalog, (uri, prefix), run) if selection else ():
            exclusions.exclude(catalog, [file for file in uris if not selection.takes(file, prefix)])
    if scans:
        runs.note_globs_applied(catalog, scans)


def apply_setting(catalog: Catalog, globs: Sequence[str]) -> None:
    """Exclude the files that these globs match. Only a new glob, or a scan that lacked one, costs a pass."""
    run = exclusions.latest_run(catalog)
    if not (new := sorted(set(globs) - exclusions.applied_globs(catalog, run))):
        return
    selection, may_be_undone = Selection(setting=new), catalog.is_running("scan")
    for uris in exclusions.included_files(catalog):
        exclusions.exclude(catalog, [uri for uri in uris if selection.leaves_out(uri, NO_FOLDER)])
    if not may_be_undone:
        exclusions.note_applied(catalog, new, run)


class Exclusions:
    """Tells whether a path is excluded, whether or not the catalog lists it."""

    def __init__(self, settings: Settings, catalog: Catalog | None = None) -> None:
        self._setting, self._catalog = Selection(setting=settings.exclude), catalog
        self._selection_of = cache(Selection)

    def is_excluded(self, uri: bytes) -> bool:
        """Whether a file's absolute path, or an S3 object's address, is excluded. The file is not opened."""
        if self._setting.leaves_out(uri, NO_FOLDER):
            return True
        catalog = self._catalog
        return catalog is not None and any(self._by_a_scan(catalog, name) for name in _spellings(uri))

    def check(self, uri: bytes) -> None:
        if self.is_excluded(uri):
            raise excluded_error(uri)

    def _by_a_scan(self, catalog: Catalog, uri: bytes) -> bool:
        """Whether the latest scan that could have listed this file left it out."""
        standing = exclusions.exclusion_state(catalog, uri)
        if standing and standing.excluded:
            return True
        around = [(self._scans[prefix], prefix) for prefix in _prefixes_of(uri) if prefix in self._scans]
        latest = max((scan.run for scan, _ in around), default=runs.NO_RUN)
        if standing and standing.seen_run >= latest:
            return False
        if exclusions.last_left_out(catalog, uri) > latest:  # by a manifest's scan
            return True
        return any(
            self._selection_of(options.include, options.exclude).leaves_out(uri, prefix)
            for (run, options), prefix in around
            if run == latest
        )

    @cached_property
    def _scans(self) -> dict[bytes, runs.LatestScan]:
        """The latest scans, by each spelling of their sources' prefixes."""
        found = runs.latest_scans(self._catalog) if self._catalog else {}
        in_order = sorted(found.items(), key=lambda item: item[1].run)
        return {Source(name).prefix: scan for uri, scan in in_order for name in _spellings(uri)}


def refuse_if_excluded(
    path: str | os.PathLike[str], settings: Settings, catalog_folder: str | os.PathLike[str] | None
) -> None:
    """Raise if this file is excluded. There need be no catalog."""
    has_catalog = catalog_folder is not None and Catalog.exists(catalog_folder)
    with Catalog(catalog_folder or "") if has_catalog else nullcontext() as catalog:
        Exclusions(settings, catalog).check(absolute(os.fsencode(path)))


def excluded_error(uri: bytes) -> UsageError:
    return UsageError(
        f"{path_text(uri)} is excluded, by the setting `exclude` or by the globs of its last scan."
        " A scan without that exclusion takes it in again."
    )


def _spellings(uri: bytes) -> set[bytes]:
    """The path as it is given, and with its links resolved."""
    return {uri} if uri.startswith(S3_SCHEME) else {uri, os.path.realpath(uri)}


def _prefixes_of(uri: bytes) -> list[bytes]:
    """The prefixes of every source that would list this file: itself, and each folder above."""
    own = Source(uri).prefix
    return [own[: index + 1] for index, byte in enumerate(own) if byte == own[-1]]
