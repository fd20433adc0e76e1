"""Put searchable copies in their originals' places."""

import os
from collections.abc import Collection, Container, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ocrtriage.archive.copies.parts import new_part, parts_folder
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.archive.copies.recipes import copy_job, recipe_of, withdraw_disputed
from ocrtriage.archive.exclusion import Exclusions
from ocrtriage.archive.file_faults import keep_faults
from ocrtriage.archive.replacing import journal
from ocrtriage.archive.replacing.backups import BackupFolder
from ocrtriage.archive.replacing.plan import (
    FOR_REPLACE,
    WAITING_FOR_OCR,
    ContentToReplace,
    chosen_places,
    path_beside,
    plan,
)
from ocrtriage.archive.replacing.report import Confirm, ReplaceReport
from ocrtriage.archive.replacing.swapping import obstacle, put_in_place
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import copies, members
from ocrtriage.catalog.analyses import load_result, stamp_of, store_result
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.copies import store_refusal
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.file_faults import FileFault, WasTried, WorkStep, mark_told, tried
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.handover import hand_over
from ocrtriage.catalog.locations import SeenSince
from ocrtriage.catalog.ocr_work import FlaggedContent, flagged_contents
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.catalog.runs import NO_RUN
from ocrtriage.detect import identity
from ocrtriage.errors import DISK_FULL, OcrtriageError, cause_of
from ocrtriage.jobs.replacement import KIND, Checked, ReplacementJob
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.progress import FileChange, Reporter
from ocrtriage.model.results import Result
from ocrtriage.settings import Settings, detection_part, ocr_config_of, unpack_limits_of
from ocrtriage.sources.reading import hash_file
from ocrtriage.system import is_disk_full
from ocrtriage.workers.base import Outcome


def replace_originals(
    catalog: Catalog,
    settings: Settings,
    backup: Path,
    paths: Sequence[str | os.PathLike[str]],
    reporter: Reporter,
    *,
    dry_run: bool,
    confirm: Confirm,
) -> ReplaceReport:
    """Back up each original and put its searchable copy in its place. `confirm` may raise to stop first."""
    within = chosen_places(catalog, paths)
    identity.check_tools(settings)
    replacing = Replacing(catalog, settings, reporter)
    with journal.sole_access(catalog):
        work = replacing.plan(backup, within)
        if dry_run:
            return replacing.report
        if work:
            confirm(replacing.report)
        with recorded(catalog, "replace") as ending:
            replacing.carry_out(work)
            mark_told(catalog, WorkStep.REPLACE)
            report = replacing.report
            ending.is_complete, ending.error = report.finished, report.stopped
            ending.counts = {"files_replaced": replacing.done, "faults": len(report.failed)}
            finish_writing(catalog)
    return report


class Replacing:
    """One plan of replacements, and the work on it. The caller has `journal.sole_access`."""

    def __init__(self, catalog: Catalog, settings: Settings, reporter: Reporter) -> None:
        self.catalog, self.settings, self.reporter = catalog, settings, reporter
        self.report = ReplaceReport()
        """The plan, and once the work has begun, what came of it."""
        self.done = 0

    def plan(
        self,
        backup: Path,
        within: Places | SeenSince | None,
        only: Collection[str] | None = None,
        skipped: Container[str] = (),
    ) -> list[ContentToReplace]:
        """List the contents to replace, and set `report` and `backups`. Raises if `backup` is unfit.

        It takes the files `within` that have a content in `only` and not in `skipped`. None stands for all.
        """
        self.backups = BackupFolder(self.catalog, backup)
        contents = flagged_contents(self.catalog, ocr_config_of(self.settings), only)
        chosen = [content for content in contents if content.sha256 not in skipped]
        work, self.report = plan(self.catalog, self.settings, chosen, within, self.reporter)
        work = self._without_excluded(work)
        was_chosen = tried(only, skipped)
        self._was_tried: WasTried = lambda at, sha256: (
            (within is None or at.uri in within) and was_chosen(at, sha256)
        )
        return work

    def _without_excluded(self, work: list[ContentToReplace]) -> list[ContentToReplace]:
        """Leave alone the excluded files that another source reaches through a link."""
        exclusions, report = Exclusions(self.settings, self.catalog), self.report
        excluded = {at for item in work for at in item.places if exclusions.is_excluded(at.uri)}
        report.left_alone += (Remark(at, "a link leads to it, and it is excluded") for at in excluded)
        for places in (report.files, report.images, *(item.places for item in work)):
            places[:] = [at for at in places if at not in excluded]
        return [item for item in work if item.places]

    def carry_out(self, work: list[ContentToReplace]) -> list[FileFault]:
        """Replace the files, and store the faults. Returns the faults of files that changed meanwhile."""
        report = self.report = self.report.before_the_work()
        if work:
            self.backups.make()
            self._replace_all(work)
        left_alone = [remark for remark in report.left_alone if remark.message != WAITING_FOR_OCR]
        return keep_faults(self.catalog, WorkStep.REPLACE, self._was_tried, report.failed, left_alone)

    def _replace_all(self, work: list[ContentToReplace]) -> None:
        """Have workers make and check the copies, and put each in place as it arrives."""
        self.reporter.start("Replacing", len(work))
        by_content = {item.content.sha256: item for item in work}

        def jobs(parts: Path) -> Iterator[ReplacementJob]:
            return (self._job(item, new_part(parts)) for item in work if not self.report.stopped)

        with (
            parts_folder(self.catalog, self.backups.path) as parts,
            open_local_runner(KIND, self.settings) as runner,
        ):
            for outcome in runner.run(jobs(parts)):
                self._take(outcome, by_content[outcome.job.copy.sha256])
                as_path(outcome.job.copy.part).unlink(missing_ok=True)
                self.reporter.advance()

    def _job(self, item: ContentToReplace, part: Path) -> ReplacementJob:
        """Build the job that makes a content's copy, or reuses one from an output folder, and checks it."""
        catalog, content, settings = self.catalog, item.content, self.settings
        original, stamp = load_result(catalog, content.sha256), stamp_of(catalog, content.sha256)
        assert original and stamp
        recipe = recipe_of(catalog, content)
        written = [
            record for record in copies.copies_with(catalog, content.sha256) if record.recipe == recipe
        ]
        return ReplacementJob(
            copy=copy_job(catalog, content, item.places, part, ocr_config_of(settings), settings),
            original=replace(original, members=members.load_members(catalog, stamp.id)),
            written={record.digest: record.path for record in written if record.digest},
            unpack_limits=unpack_limits_of(settings),
        )

    def _take(self, outcome: Outcome[ReplacementJob, Checked], item: ContentToReplace) -> None:
        """Put a finished job's copy in place of each original, or report why not."""
        job, checked, report = outcome.job, outcome.result, self.report
        if checked is None:
            report.failed += (
                Remark(at, outcome.problem.message if outcome.problem else "") for at in item.places
            )
        elif checked.disk_full:
            report.stopped = DISK_FULL
        elif checked.result is None:
            why, recipe = str(checked.refusal or checked.difference), recipe_of(self.catalog, item.content)
            store_refusal(self.catalog, job.copy.sha256, recipe + FOR_REPLACE * (not checked.refusal), why)
            report.left_alone += (Remark(at, why) for at in item.places)
        else:
            draft = self._hand_over(job, checked, checked.result, item.content)
            for at in item.places:
                if not report.stopped:
                    self._try(at, draft, as_path(job.copy.part), item.content.is_image)

    def _hand_over(
        self, job: ReplacementJob, checked: Checked, result: Result, content: FlaggedContent
    ) -> Replacement:
        """Store the copy's analysis and readings, and return a draft of its replacement.

        It comes before any file changes, so that even a scan straight after a kill finds all of it.
        """
        catalog, original, digest = self.catalog, content.sha256, str(result.sha256)
        changed = {read.page for read in checked.readings}.union(page for _, page in job.copy.unread)
        for_the_cloud = {
            page.number for page in content.pages if page.marked_complex and not page.in_the_cloud
        }
        answered = changed.difference(result.pages_needing_ocr, for_the_cloud)
        with catalog.transaction():
            withdraw_disputed(catalog, job.copy, result.pages_needing_ocr)
            fingerprint = identity.fingerprint(detection_part(self.settings))
            members.store_members(catalog, store_result(catalog, result, fingerprint, NO_RUN), result.members)
            last_result = hand_over(catalog, original, digest, checked.readings, answered)
        return Replacement(None, b"", b"", original, digest, None, tuple(sorted(changed)), last_result)

    def _try(self, at: Location, draft: Replacement, copy: Path, is_image: bool) -> None:
        """Replace one file, and report how that went."""
        try:
            why = self._exchange(as_path(at.uri), draft._replace(source=at.uri), copy, is_image)
        except (OSError, OcrtriageError) as error:
            self.report.failed.append(Remark(at, cause_of(error)))
            if is_disk_full(error):
                self.report.stopped = DISK_FULL
            return
        if why:
            self.report.left_alone.append(Remark(at, why))
            return
        (self.report.images if is_image else self.report.files).append(at)
        self.done += 1
        if is_image:
            self.reporter.changed(FileChange.WRITTEN, path_beside(at.uri))
        else:
            self.reporter.changed(FileChange.REPLACED, at.uri)

    def _exchange(self, original: Path, draft: Replacement, copy: Path, is_image: bool) -> str | None:
        """Back up one original and swap in its copy. Returns why not, if it must now be left alone."""
        found = hash_file(draft.source)
        if found.sha256 != draft.sha256:
            raise OcrtriageError("the file has changed since it was scanned")
        if why := obstacle(original, beside=is_image):
            return why
        if is_image:
            replacement = draft._replace(path=path_beside(draft.source))
        else:
            backup = self.backups.keep(original, draft.sha256, new_part(copy.parent))
            replacement = draft._replace(path=draft.source, backup=bytes(backup))
        with journal.change(self.catalog, replacement) as part:
            target = as_path(replacement.path)
            put_in_place(copy, draft.digest, like=original, marker=found.marker, target=target, part=part)
        return None
