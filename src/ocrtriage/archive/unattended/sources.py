"""What a run scans, and with which options. It never takes in what an earlier scan's globs left out."""

import os
from collections import defaultdict
from collections.abc import Sequence

from ocrtriage.archive.commands import current_sources
from ocrtriage.archive.scan.run import ScanRequest
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import any_within
from ocrtriage.catalog.runs import LatestScan, ScanOptions, latest_scans
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import path_text
from ocrtriage.settings import DEFAULTS, Settings, overridden
from ocrtriage.sources.source import Source, uri_of

_DETECTION_OPTIONS = ("depth", "language", "cross_check")


def scan_requests(catalog: Catalog, named: Sequence[Source], settings: Settings) -> list[ScanRequest]:
    """One scan for each group of sources that share their options. With none named, the catalog's."""
    scans = {Source(uri): scan for uri, scan in latest_scans(catalog).items()}
    groups: defaultdict[ScanOptions, list[Source]] = defaultdict(list)
    for source in named or current_sources(catalog):
        last = _last_scan_over(source, scans)
        _refuse_to_lift_globs(source, last, scans)
        groups[last.options if last else ScanOptions.of(settings)].append(source)
    if not groups:
        raise UsageError("The catalog has no source that is still there. Name a folder.")
    return [
        ScanRequest(sources, _with_last_options(settings, options), options.include, options.exclude)
        for options, sources in groups.items()
    ]


def _with_last_options(settings: Settings, last: ScanOptions) -> Settings:
    """Repeat the last scan's flags for the settings that the user has not changed."""
    unset = (name for name in _DETECTION_OPTIONS if getattr(settings, name) == getattr(DEFAULTS, name))
    return overridden(settings, **{name: getattr(last, name) for name in unset})


def _last_scan_over(source: Source, scans: dict[Source, LatestScan]) -> LatestScan | None:
    """The latest scan of this source, or of a folder that holds it."""
    around = (scan for other, scan in scans.items() if source.prefix.startswith(other.prefix))
    return max(around, default=None)


def _refuse_to_lift_globs(source: Source, last: LatestScan | None, scans: dict[Source, LatestScan]) -> None:
    """Raise if a folder within this source has globs of its own that still hold."""
    for inner, scan in scans.items():
        has_globs = scan.options.include or scan.options.exclude
        is_inside = inner != source and inner.prefix.startswith(source.prefix)
        if has_globs and is_inside and _last_scan_over(inner, scans) == scan and scan != last:
            raise UsageError(
                f"The last scan of {path_text(inner.uri)} left files out, which a run over"
                f" {path_text(source.uri)} would take in. Scan that once, with the globs that you want."
            )


def urgent_uris(
    catalog: Catalog, names: Sequence[str | os.PathLike[str]], requests: Sequence[ScanRequest]
) -> list[bytes]:
    """The URIs of the places that are to go first. Raises for an unknown one that no scan would list."""
    places = [Source(uri_of(name)) for name in names]
    sources = [source for request in requests for source in request.sources]
    for place in (place for place in places if not any_within(catalog, place.uri, place.prefix)):
        if place.is_missing:
            raise UsageError(f"{path_text(place.uri)} does not exist.")
        if not any(source.is_manifest or place.prefix.startswith(source.prefix) for source in sources):
            raise UsageError(f"{path_text(place.uri)} cannot go first, since it lies in none of the sources.")
    return [place.uri for place in places]
