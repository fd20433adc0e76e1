"""Bring a folder of searchable copies up to date."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ocrtriage.catalog import copies
from ocrtriage.catalog.copies import CopyRecord
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.catalog.ocr_results import best_result_ids, load_recognition
from ocrtriage.catalog.ocr_work import FlaggedContent, flagged_contents
from ocrtriage.errors import UsageError
from ocrtriage.locations import S3_SCHEME, Location
from ocrtriage.ocr.copies.paths import PARTS_FOLDER, base_for, marker_of, relative_path
from ocrtriage.ocr.routes import Budget
from ocrtriage.recognition import Reader, Tier
from ocrtriage.runners.base import Outcome
from ocrtriage.settings import Settings, detection_part
from ocrtriage.workflows.jobs.write_copies import KIND, CopyJob, CopyResult, Target
from ocrtriage.workflows.ocr.plan import OcrReport, Remark
from ocrtriage.workflows.running import open_local_runner
from ocrtriage.workflows.watching import Watcher

_NO_RECIPE = "failed"


def prepare_output(catalog: Catalog, output: Path) -> tuple[Path, bytes]:
    """The folder, and the source folder that it mirrors. That is fixed at first use, so copies never move."""
    folder = output.expanduser().resolve()
    base = copies.mirrored_base(catalog, bytes(folder))
    if base is None:
        base = base_for(copies.shared_start_of_originals(catalog), copies.scanned_sources(catalog))
    if base and not base.startswith(S3_SCHEME) and Path(os.fsdecode(base)).resolve() == folder:
        raise UsageError(f"{output} holds the originals, which are never replaced. Name another folder.")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with _swept(folder / PARTS_FOLDER):
            pass
    except OSError as error:
        raise UsageError(f"Copies cannot be written to {output}: {error.strerror}.") from None
    copies.store_base(catalog, bytes(folder), base)
    return folder, base


@contextmanager
def _swept(folder: Path) -> Iterator[None]:
    """A private folder, cleared of what a killed run left in it, and gone afterwards."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(0o700)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass
class CopyRun:
    catalog: Catalog
    folder: Path
    base: bytes
    settings: Settings
    reader: Reader
    budget: Budget
    report: OcrReport

    @property
    def _scratch(self) -> Path:
        return self.catalog.folder / "scratch"

    def write(self, watcher: Watcher) -> None:
        contents = list(flagged_contents(self.catalog, self.reader))
        watcher.start("Searchable copies", len(contents))

        def jobs() -> Iterator[CopyJob]:
            for content in contents:
                if job := self._job(content):
                    yield job
                else:
                    watcher.advance()

        with (
            _swept(self._scratch),
            _swept(self.folder / PARTS_FOLDER),
            open_local_runner(KIND, self.settings) as runner,
        ):
            for outcome in runner.run(jobs()):
                self._store(outcome)
                watcher.advance()

    def _job(self, content: FlaggedContent) -> CopyJob | None:
        unread = tuple((page.reason, page.number) for page in content.pages if page.best is None)
        if unread and not (content.protected and self.settings.password_file):
            return None  # its pages are still waiting
        results = best_result_ids(self.catalog, content.sha256)
        read = [(page.reason, results[page.number]) for page in content.pages if page.best is not None]
        ingredients = (content.sha256, read, unread, self.reader if unread else None)
        recipe = hashlib.sha256(repr(ingredients).encode()).hexdigest()
        places = locations_of(self.catalog, content.sha256)
        targets = tuple(target for place in places if (target := self._target(place, content, recipe)))
        if not targets or len(unread) > self.budget.pages:
            return None
        self.budget.take(Tier.LOCAL, len(unread))
        for target in targets:
            # Claimed first, so that a copy which lands just before a kill is known to be ours.
            copies.store_copy(self.catalog, self._path(target), CopyRecord(bytes(target.source)))
        return CopyJob(
            sha256=content.sha256,
            recipe=recipe,
            folder=bytes(self.folder),
            scratch=bytes(self._scratch),
            targets=targets,
            read=tuple((reason, load_recognition(self.catalog, result)) for reason, result in read),
            unread=unread,
            reader=self.reader,
            detection=detection_part(self.settings),
        )

    def _target(self, source: Location, content: FlaggedContent, recipe: str) -> Target | None:
        """Where this file's copy goes, if one is due. If not, the report hears why."""
        if self._is_copy(source):
            return None
        if source.members and is_locked_away(self.catalog, source, content.sha256):
            self.report.copies_refused.append(
                Remark(source, "it lies in a locked file, and its copy would be open")
            )
            return None
        target = Target(source, bytes(relative_path(source, self.base, is_image=content.is_image)))
        record = copies.copy_at(self.catalog, self._path(target))
        try:
            marker = marker_of(Path(os.fsdecode(self._path(target))))
        except OSError as error:
            self.report.copies_failed.append(Remark(source, error.strerror or str(error)))
            return None
        if record and record.source != bytes(source):
            self.report.copies_failed.append(Remark(source, "another file's copy has the same name"))
        elif record and record.recipe == recipe and (marker or record.refusal):
            self.report.copies_current += not record.refusal
            self._tell(source, record)
        elif marker and (record is None or (record.recipe and record.marker != marker)):
            self.report.copies_failed.append(
                Remark(source, "a file that ocrtriage did not write is in its place")
            )
        else:
            return target
        return None

    def _is_copy(self, source: Location) -> bool:
        """The output folder may have been scanned too."""
        real = source.uri if source.uri.startswith(S3_SCHEME) else os.path.realpath(source.uri)
        return copies.copy_at(self.catalog, real) is not None

    def _store(self, outcome: Outcome[CopyJob, CopyResult]) -> None:
        job, result = outcome.job, outcome.result
        if result is None:
            cause = outcome.problem.message if outcome.problem else ""
            for target in job.targets:
                self._give_up(target, cause)
            return
        self.report.outcomes[Tier.LOCAL].update(result.outcomes)
        for index, target in enumerate(job.targets):
            path = self._path(target)
            if result.refusal:
                # Only an earlier copy of ours can be there, and it no longer shows its original.
                Path(os.fsdecode(path)).unlink(missing_ok=True)
            elif error := result.written[index].error:
                self._give_up(target, error)
                continue
            marker = None if result.refusal else result.written[index].marker
            record = CopyRecord(bytes(target.source), job.recipe, marker, result.refusal, result.flagged)
            copies.store_copy(self.catalog, path, record)
            self.report.copies_written += not result.refusal
            self._tell(target.source, record)

    def _give_up(self, target: Target, cause: str) -> None:
        """Lift the claim, or a file that the user puts there instead would be taken for ours."""
        self.report.copies_failed.append(Remark(target.source, cause))
        path, marker = self._path(target), None
        with suppress(OSError):
            marker = marker_of(Path(os.fsdecode(path)))
        copies.store_copy(self.catalog, path, CopyRecord(bytes(target.source), _NO_RECIPE, marker))

    def _tell(self, source: Location, record: CopyRecord) -> None:
        if record.refusal:
            self.report.copies_refused.append(Remark(source, record.refusal))
        elif record.flagged:
            self.report.copies_flagged.append(Remark(source, "", record.flagged))

    def _path(self, target: Target) -> bytes:
        return bytes(self.folder / os.fsdecode(target.relative))
