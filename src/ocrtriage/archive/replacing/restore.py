"""Put originals back, byte for byte."""

import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ocrtriage.archive.copies.folder import as_path
from ocrtriage.archive.copies.following import cause_of
from ocrtriage.archive.replacing import journal
from ocrtriage.archive.replacing.backups import find_backup, has_hash
from ocrtriage.archive.replacing.choosing import chosen_places
from ocrtriage.archive.replacing.report import Confirm, ReplaceReport
from ocrtriage.archive.replacing.swapping import obstacle, put_in_place, require_unchanged
from ocrtriage.catalog import replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.locations import Location, Remark, path_text
from ocrtriage.model.progress import Reporter
from ocrtriage.sources.reading import hash_file
from ocrtriage.system import flush_folder


class _Step(NamedTuple):
    replacement: Replacement
    backup: Path | None
    """Where it is now."""


def restore_originals(
    catalog: Catalog,
    paths: Sequence[str | os.PathLike[str]],
    moved_backups: Path | None,
    reporter: Reporter,
    *,
    dry_run: bool,
    confirm: Confirm,
) -> ReplaceReport:
    with journal.sole_access(catalog):
        by_path = [list(same) for _, same in groupby(replacements.every(catalog), lambda made: made.path)]
        if within := chosen_places(catalog, paths):
            by_path = [made for made in by_path if made[0].path in within or made[0].source in within]
        planned, work = ReplaceReport(), []
        reporter.start("Checking", len(by_path))
        for made in by_path:
            try:
                if steps := _steps(catalog, made, moved_backups, planned):
                    work.append(steps)
                    _count(steps, planned)
            except (OSError, OcrtriageError) as error:
                planned.failed.append(Remark(Location(made[0].path), cause_of(error)))
            reporter.advance()
        if dry_run or not work:
            return planned
        confirm(planned)
        report = planned.before_the_work()
        reporter.start("Restoring", len(work))
        for steps in work:
            try:
                for step in steps:
                    _take_back(catalog, step)
                _count(steps, report)
            except (OSError, OcrtriageError) as error:
                report.failed.append(Remark(Location(steps[0].replacement.path), cause_of(error)))
            reporter.advance()
    return report


def _count(steps: list[_Step], report: ReplaceReport) -> None:
    first = steps[-1].replacement
    (report.images if first.is_beside else report.files).append(Location(first.source))


def _steps(
    catalog: Catalog, made: list[Replacement], moved_backups: Path | None, report: ReplaceReport
) -> list[_Step]:
    """For one path. The report hears of each original that cannot go back there."""
    path, at = made[0].path, Location(made[0].path)
    found = journal.content_at(path)
    content = found.sha256 if found else None
    chain = replacements.back_to_the_original(made, content)
    for other in (each for each in made if each not in chain):
        if other.sha256 == content or (other.is_beside and content is None and os.path.lexists(other.source)):
            journal.settle(catalog, other)  # it was taken back by hand
        else:
            what = "it was edited since" if content else "it is no longer there, nor has a scan seen it move"
            what = "an earlier copy under this name was edited or overwritten" if chain else what
            where = f". Its original is {path_text(other.backup)}" if other.backup else ""
            report.left_alone.append(Remark(at, what + where))
    if chain and (why := _obstacle(chain[-1])):
        report.left_alone.append(Remark(at, why))
        return []
    return [_Step(each, _backup(each, moved_backups)) for each in chain]


def _obstacle(first: Replacement) -> str | None:
    if not first.is_beside:
        return obstacle(as_path(first.path))
    if as_path(first.path).is_symlink():
        return "it is a link"
    if has_hash(as_path(first.source), first.sha256):
        return None
    return "its image has gone or changed, so it may be all that is left of that"


def _backup(replacement: Replacement, moved_backups: Path | None) -> Path | None:
    if replacement.backup is None:
        return None
    recorded = as_path(replacement.backup)
    if found := find_backup(recorded, replacement.sha256, moved_backups):
        return found
    if recorded.exists():
        raise OcrtriageError(f"its backup {recorded} cannot be read, or no longer has the original's hash")
    raise OcrtriageError(f"its backup {recorded} is missing. If the folder has moved, name it with --backup")


def _take_back(catalog: Catalog, step: _Step) -> None:
    replacement, path = step.replacement, as_path(step.replacement.path)
    found = hash_file(replacement.path)
    if found.sha256 != replacement.digest:
        raise OcrtriageError("it was edited just now")
    if why := _obstacle(replacement):
        raise OcrtriageError(why)
    with journal.change(catalog, replacement) as part:
        if step.backup:
            put_in_place(
                step.backup, replacement.sha256, like=path, marker=found.marker, target=path, part=part
            )
        else:
            require_unchanged(path, found.marker)
            path.unlink()
            flush_folder(path.parent)
