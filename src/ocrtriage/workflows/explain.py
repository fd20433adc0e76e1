"""One file's pages, with their evidence."""

import os
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ocrtriage.catalog.analyses import load_result, stamp_of, with_overrides
from ocrtriage.catalog.database import Catalog
from ocrtriage.detect import identity
from ocrtriage.errors import UsageError
from ocrtriage.locations import Location
from ocrtriage.results import Result, Verdict
from ocrtriage.settings import Settings, detection_part
from ocrtriage.sources.source import uri_of
from ocrtriage.workflows.jobs import judge_file
from ocrtriage.workflows.running import open_local_runner


@dataclass(frozen=True)
class Explanation:
    location: Location
    result: Result
    """With reviewers' answers applied."""
    overridden: frozenset[int] = frozenset()
    """The pages whose reason is not the detector's."""


def explain(name: str | os.PathLike[str], settings: Settings) -> Explanation:
    """Judge the file as it is now, unless the catalog has done so with these settings. Writes nothing."""
    identity.check_tools(settings)
    if not Catalog.exists(settings.catalog):
        return _explain(uri_of(name), settings, None)
    with Catalog(settings.catalog) as catalog:
        return _explain(uri_of(name), settings, catalog)


def _explain(uri: bytes, settings: Settings, catalog: Catalog | None) -> Explanation:
    location, detection = Location(uri), detection_part(settings)
    if Path(os.fsdecode(uri)).is_dir():
        raise UsageError(f"{location} is a folder. `explain` takes one file, and `scan` takes folders.")
    stored: Result | None = None

    def must_judge(_: judge_file.FileJob, sha256: str) -> bool:
        nonlocal stored
        stamp = catalog and stamp_of(catalog, sha256)
        if (
            catalog
            and stamp
            and stamp.fingerprint == identity.fingerprint(detection)
            and Verdict(stamp.verdict).judged
        ):
            stored = load_result(catalog, sha256, as_detected=True)
        return stored is None

    with open_local_runner(judge_file.KIND, settings, answer=must_judge) as runner:
        [outcome] = runner.run([judge_file.FileJob(0, uri, detection)])
    finding = outcome.result or judge_file.Finding()
    detected = finding.result or stored or Result(verdict=Verdict.FAILED, error=outcome.problem)
    detected = replace(detected, sha256=finding.sha256, size=finding.size)
    if detected.error and detected.error.code == "not_found":
        raise UsageError(f"{location} does not exist.")
    result = with_overrides(catalog, detected) if catalog else detected
    pairs = zip(result.pages, detected.pages, strict=True)
    return Explanation(
        location, result, frozenset(page.number for page, before in pairs if page.reason != before.reason)
    )
