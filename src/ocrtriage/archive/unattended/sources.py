"""What a run scans, and with which options. It never takes in what is excluded: only `scan` does."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ocrtriage.archive.commands import current_sources
from ocrtriage.archive.scan.run import ScanRequest
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import applied_globs, latest_run
from ocrtriage.catalog.locations import any_within
from ocrtriage.catalog.runs import LatestScan, ScanOptions, latest_runs, latest_scans, scanned_sources
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.settings import DEFAULTS, Settings, overridden
from ocrtriage.sources.source import Source, uri_of

_DETECTION_OPTIONS = ("depth", "language", "cross_check")


def scan_requests(catalog: Catalog, named: Sequence[Source], settings: Settings) -> list[ScanRequest]:
    """One scan for each group of sources that share their options. With none named, the catalog's."""
    scans = {Source(uri): scan for uri, scan in latest_scans(catalog).items()}
    with_globs = _sources_with_globs(catalog, scans)
    settings = overridden(settings, exclude=(*settings.exclude, *dropped_exclusions(catalog, settings)))
    groups: defaultdict[ScanOptions, list[Source]] = defaultdict(list)
    for source in named or current_sources(catalog):
        last = _last_scan_over(source, scans)
        _refuse_to_lift_globs(source, last if last == scans.get(source) else None, with_globs)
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


def dropped_exclusions(catalog: Catalog, settings: Settings) -> list[str]:
    """The globs of the setting `exclude` that are in force and not in these settings.

    A run that starts in another folder lacks the settings file, and must not lift them.
    """
    return sorted(applied_globs(catalog, latest_run(catalog)).difference(settings.exclude))


def _sources_with_globs(catalog: Catalog, scans: dict[Source, LatestScan]) -> dict[Source, int]:
    """The sources whose last scan's globs still hold, each with that scan's id."""
    found = {
        source: scan.run for source, scan in scans.items() if scan.options.include or scan.options.exclude
    }
    # Format 5 kept no globs, only a count of what they left out.
    unknown = {path_text(uri): Source(uri) for uri in scanned_sources(catalog) if Source(uri) not in scans}
    for run in latest_runs(catalog, -1) if unknown else ():
        for name in unknown.keys() & run.sources:
            source = unknown.pop(name)
            if NoticeKind.EXCLUDED in run.counts.notices:
                found[source] = run.id
    return {
        source: run
        for source, run in found.items()
        if (last := _last_scan_over(source, scans)) is None or last.run <= run
    }


def _refuse_to_lift_globs(source: Source, own: LatestScan | None, with_globs: dict[Source, int]) -> None:
    """Raise if the source overlaps another whose globs hold, since a glob is relative to its own source.

    A source's `own` scan has settled what it takes in, except within a folder that was scanned later.
    """
    for other, run in with_globs.items():
        if own:
            lifts = run > own.run and other.prefix.startswith(source.prefix)
        else:
            ours, theirs = _real_prefix(source), _real_prefix(other)
            lifts = ours.startswith(theirs) or theirs.startswith(ours)
            lifts |= source.prefix.startswith(other.prefix) or other.prefix.startswith(source.prefix)
        if lifts:
            raise UsageError(
                f"The last scan of {path_text(other.uri)} left files out, which a run over"
                f" {path_text(source.uri)} could take in. Scan that once, with the globs that you want."
            )


def _real_prefix(source: Source) -> bytes:
    return source.prefix if source.is_s3 else Source(os.path.realpath(source.uri)).prefix


def refuse_watched_log(log: str, requests: Sequence[ScanRequest]) -> None:
    """Raise if a watcher would take its own log for news. A mirror would copy it, and log that, for ever."""
    path = _real_prefix(Source(uri_of(Path(log).expanduser())))
    for request in requests:
        for source in request.sources:
            folder = _real_prefix(source)
            if path.startswith(folder) and not request.selection.leaves_out(path[:-1], folder):
                raise UsageError(f"The log lies in {path_text(source.uri)}, which is watched. Name another.")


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
