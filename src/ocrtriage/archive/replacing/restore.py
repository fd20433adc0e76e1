"""Put originals back, byte for byte."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ocrtriage import system
from ocrtriage.archive.copies.fates import is_copy
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.archive.copies.signature_files import SignatureFiles
from ocrtriage.archive.exclusion import Exclusions, open_catalog
from ocrtriage.archive.replacing import journal
from ocrtriage.archive.replacing.backups import find_backup, has_hash
from ocrtriage.archive.replacing.plan import refuse_excluded_place
from ocrtriage.archive.replacing.report import Confirm, ReplaceReport
from ocrtriage.archive.replacing.swapping import obstacle, put_in_place, require_unchanged
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import replacements, runs
from ocrtriage.catalog.analyses import stamp_of
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import outermost_files
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import count_within
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.errors import OcrtriageError, UsageError, cause_of
from ocrtriage.hashing import sha256_of
from ocrtriage.model.locations import S3_SCHEME, Location, Remark, path_text
from ocrtriage.model.progress import FileChange, Reporter
from ocrtriage.pdf.seal import Seal, has_any_seal, read_seal
from ocrtriage.settings import Settings
from ocrtriage.sources.reading import hash_file
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.system import flush_folder

_MARK, _HEAD_BYTES = b"/OCRTriageOriginalSHA256", 1 << 16  # a file that is written anew has it near its start


class Revision(NamedTuple):
    """The start of a file, up to the end of an update that ocrtriage wrote."""

    sha256: str
    seal: Seal


def sealed_revisions(path: Path) -> list[Revision]:
    """List the updates that ocrtriage appended to a PDF, the latest first.

    A copy may have a copy, so the last one's seal names the first original.
    """
    revisions: list[Revision] = []
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        while size and (seal := read_seal(file, size)):
            revisions.append(
                Revision(revisions[-1].seal.original_sha256 if revisions else sha256_of(file, 0, size), seal)
            )
            size = seal.original_size
    return revisions


def looks_like_a_copy(path: Path) -> bool:
    """Whether a file with no sealed revision bears ocrtriage's marks, as a copy that was edited does."""
    with path.open("rb") as file:
        return (head := file.read(_HEAD_BYTES)).startswith(b"%PDF-") and (_MARK in head or has_any_seal(file))


def files_within(place: bytes, on_error: Callable[[OSError], None]) -> Iterator[bytes]:
    """Yield the regular files at or below `place`. No link is followed, but for `place` itself."""
    if system.is_file(as_path(place)):
        yield place
    for folder, folders, names in os.walk(place, onerror=on_error) if system.is_dir(as_path(place)) else ():
        folders.sort()
        paths = (as_path(folder) / os.fsdecode(name) for name in sorted(names))
        yield from (bytes(path) for path in paths if system.is_file(path) and not system.is_symlink(path))


class _Step(NamedTuple):
    """One replacement to undo, and where its original's bytes are."""

    replacement: Replacement
    original: Path | None
    """The file that starts with it: the copy itself, or else a backup. None for an image."""
    size: int | None = None


def restore_originals(
    settings: Settings,
    paths: Sequence[str | os.PathLike[str]],
    moved_backups: Path | None,
    reporter: Reporter,
    *,
    dry_run: bool,
    confirm: Confirm,
) -> ReplaceReport:
    """Put back the originals of replaced files, from within the copies or from their backups."""
    with ExitStack() as stack:
        if paths and not Catalog.exists(settings.catalog):  # the journal needs one, if only for this run
            catalog = stack.enter_context(Catalog(stack.enter_context(TemporaryDirectory()), create=True))
        else:
            catalog = stack.enter_context(open_catalog(settings))
        stack.enter_context(journal.sole_access(catalog))
        planner = _RestorePlanner(catalog, Exclusions(settings, catalog), moved_backups)
        work = planner.plan([Source(uri_of(path)) for path in paths], reporter)
        if dry_run:
            return planner.report
        if work:
            confirm(planner.report)
        report = planner.report.before_the_work()
        with recorded(catalog, "restore") as ending:
            reporter.start("Restoring", len(work))
            for steps in work:
                _restore(catalog, steps, report, reporter)
                reporter.advance()
            finish_writing(catalog)
            restored = len(report.files) + len(report.images)
            ending.is_complete = report.finished
            ending.counts = {"files_restored": restored, "faults": len(report.failed)}
    return report


def _restore(catalog: Catalog, steps: list[_Step], report: ReplaceReport, reporter: Reporter) -> None:
    """Undo one file's replacements, the latest first, and report how that went."""
    path = steps[0].replacement.path
    try:
        for step in steps:
            _take_back(catalog, step)
    except (OSError, OcrtriageError) as error:
        report.failed.append(Remark(Location(path), cause_of(error)))
    else:
        _count(steps, report)
        reporter.changed(FileChange.REMOVED if steps[-1].replacement.is_beside else FileChange.RESTORED, path)


def _count(steps: list[_Step], report: ReplaceReport) -> None:
    """Add the file or image that these steps restore to the report."""
    first = steps[-1].replacement
    (report.images if first.is_beside else report.files).append(Location(first.source))


@dataclass
class _RestorePlanner:
    catalog: Catalog
    exclusions: Exclusions
    moved_backups: Path | None
    report: ReplaceReport = field(default_factory=ReplaceReport)
    _signature_files: SignatureFiles = field(default_factory=SignatureFiles)

    def plan(self, chosen: Sequence[Source], reporter: Reporter) -> list[list[_Step]]:
        """List, for each file, the steps back to its original. The report gets every copy that must stay."""
        for source in chosen:
            self._check(source)
        work, real_paths, named = [], set(), {source.uri for source in chosen}
        reporter.start("Checking", None)
        for path, made in self._candidates(chosen):
            try:
                if (real := os.path.realpath(path)) not in real_paths or made:
                    steps = self._steps(path, made, is_named=path in named)
                    real_paths.update([real] if steps or made else [])
                    work += [steps] if steps else []
            except (OSError, OcrtriageError) as error:
                self.report.failed.append(Remark(Location(path), cause_of(error)))
            reporter.advance()
        for steps in work:
            _count(steps, self.report)
        return work

    def _check(self, source: Source) -> None:
        """Raise if a path that the user named is excluded, or is neither there nor known."""
        place = source.uri, source.prefix
        refuse_excluded_place(self.catalog, *place)
        if system.is_file(as_path(source.uri)):
            self.exclusions.check(source.uri)
        is_known = count_within(self.catalog, *place) or replacements.any_within(self.catalog, *place)
        if not (is_known or os.path.lexists(source.uri)):
            raise UsageError(
                f"There is nothing at {path_text(source.uri)}, and the catalog knows of nothing."
            )

    def _candidates(self, chosen: Sequence[Source]) -> Iterator[tuple[bytes, list[Replacement]]]:
        """Yield the paths that have records, and then every other file, which may be a copy all the same."""
        within = Places((source.uri, source.prefix) for source in chosen)
        for path, same in groupby(replacements.every(self.catalog), lambda made: made.path):
            made = list(same)
            is_chosen = not chosen or path in within or made[0].source in within
            if is_chosen and not any(map(self.exclusions.is_excluded, {path, made[0].source})):
                yield path, made
        sources = chosen or [Source(uri) for uri in runs.scanned_sources(self.catalog)]
        found = (path for source in sources for path in files_within(source.uri, self._note_unlisted))
        listed = outermost_files(self.catalog) if any(source.is_manifest for source in sources) else ()
        local = (file.uri for file in listed if not (chosen or file.uri.startswith(S3_SCHEME)))
        beside = (path for source in chosen if system.is_file(as_path(path := source.uri + b".pdf")))
        for path in dict.fromkeys((*found, *filter(os.path.isfile, local), *beside)):
            if not (replacements.at_path(self.catalog, path) or self.exclusions.is_excluded(path)):
                yield path, []

    def _note_unlisted(self, error: OSError) -> None:
        if not self.exclusions.is_excluded(folder := os.fsencode(error.filename)):
            self.report.failed.append(Remark(Location(folder), cause_of(error)))

    def _steps(self, path: bytes, made: list[Replacement], *, is_named: bool) -> list[_Step]:
        """Work out the steps from one file back to its original, by its seals and its records."""
        at = Location(path)
        if not made and is_copy(self.catalog, at):
            self.report.left_alone += [Remark(at, "it belongs to an output folder")] * is_named
            return []
        revisions = sealed_revisions(as_path(path)) if system.is_file(as_path(path)) else []
        steps = [_from_seal(path, revision, made) for revision in revisions]
        # Copies that earlier versions wrote anew hold no original, and are known by their hashes.
        content = revisions[0].sha256 if revisions else self._content(path, made)
        rest = steps[-1].replacement.sha256 if steps else content
        chain = replacements.steps_to_original(made, rest) or self._as_duplicate(path, rest)
        taken = [*(step.replacement for step in steps), *chain]
        for other in (each for each in made if each not in taken):
            self._tell_of(other, content, has_later=bool(taken))
        if not (taken or made) and looks_like_a_copy(as_path(path)):
            why = "it is a searchable copy that was edited or written anew, and no record names its backup"
            self.report.left_alone.append(Remark(at, why))
        elif not (taken or made) and is_named and not os.path.lexists(path + b".pdf"):
            self.report.left_alone.append(Remark(at, "it is not a searchable copy"))
        if not taken or self.exclusions.is_excluded(taken[-1].source):
            return []
        original = None if taken[-1].is_beside else taken[-1].sha256
        if why_not := _obstacle(taken[-1]) or self._signature_files.obstacle(at, original):
            self.report.left_alone.append(Remark(at, why_not))
            return []
        return steps + [_Step(each, self._backup(each)) for each in chain]

    def _content(self, path: bytes, made: list[Replacement]) -> str | None:
        """The file's hash, but only if it may be a recorded copy."""
        found = journal.content_at(path) if made or as_path(path).stat().st_size in self._sizes else None
        return found.sha256 if found else None

    @cached_property
    def _sizes(self) -> set[int | None]:
        stamps = (stamp_of(self.catalog, made.digest) for made in replacements.every(self.catalog))
        return {stamp.size for stamp in stamps if stamp}

    def _as_duplicate(self, path: bytes, content: str | None) -> list[Replacement]:
        """Make up the record for a file that is a duplicate of a replaced one elsewhere."""
        first = replacements.first_replacement_of(self.catalog, path, content) if content else None
        if not (first and first.backup):
            return []
        return [first._replace(id=None, path=path, source=path, digest=str(content), replaced_at=None)]

    def _tell_of(self, other: Replacement, content: str | None, *, has_later: bool) -> None:
        """Report a record whose copy is not at its path, or settle it if the original is back."""
        if other.sha256 == content or (other.is_beside and content is None and os.path.lexists(other.source)):
            journal.settle(self.catalog, other)  # it was taken back by hand
            return
        what = "it was edited since" if content else "it is no longer there, nor has a scan seen it move"
        what = "an earlier copy under this name was edited or overwritten" if has_later else what
        where = f". Its original is {path_text(other.backup)}" if other.backup else ""
        self.report.left_alone.append(Remark(Location(other.path), what + where))

    def _backup(self, replacement: Replacement) -> Path | None:
        """Find a replacement's intact backup, or raise. None for an image, which has none."""
        if replacement.backup is None:
            return None
        recorded = as_path(replacement.backup)
        if found := find_backup(recorded, replacement.sha256, self.moved_backups):
            return found
        if system.exists(recorded):
            raise OcrtriageError(
                f"its backup {recorded} cannot be read, or no longer has the original's hash"
            )
        raise OcrtriageError(
            f"its backup {recorded} is missing. If the folder has moved, name it with --backup"
        )


def _from_seal(path: bytes, revision: Revision, made: Sequence[Replacement]) -> _Step:
    """The step that undoes one sealed revision."""
    digest, seal = revision
    source, backup = (path.removesuffix(b".pdf"), None) if seal.is_of_image else (path, b"")
    unrecorded = Replacement(None, path, source, seal.original_sha256, digest, backup, (), 0)
    replacement = next((each for each in made if each.digest == digest), unrecorded)
    return _Step(replacement, None if seal.is_of_image else as_path(path), seal.original_size)


def _obstacle(first: Replacement) -> str | None:
    """Say why this copy must stay, if it must."""
    if not first.is_beside:
        return obstacle(as_path(first.path))
    if system.is_symlink(as_path(first.path)):
        return "it is a link"
    if has_hash(as_path(first.source), first.sha256):
        return None
    return "its image has gone or changed, so it may be all that is left of that"


def _take_back(catalog: Catalog, step: _Step) -> None:
    """Undo one replacement on the disk and in the catalog."""
    replacement, path = step.replacement, as_path(step.replacement.path)
    found = hash_file(replacement.path)
    if found.sha256 != replacement.digest:
        raise OcrtriageError("it was edited just now")
    if why := _obstacle(replacement):
        raise OcrtriageError(why)
    with journal.change(catalog, replacement) as part:
        if original := step.original:
            marker, size = found.marker, step.size
            put_in_place(
                original, replacement.sha256, like=path, marker=marker, target=path, part=part, size=size
            )
        else:
            require_unchanged(path, found.marker)
            path.unlink()
            flush_folder(path.parent)
