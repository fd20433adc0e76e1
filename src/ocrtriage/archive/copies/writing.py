"""Write the searchable copies that are due."""

import os
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ocrtriage.archive.copies.fates import Fate, is_copy
from ocrtriage.archive.copies.folder import CopyFolder, Occupant, as_path, new_part
from ocrtriage.archive.copies.following import cause_of, gives_way, make_room
from ocrtriage.archive.ocr.plan import OcrReport
from ocrtriage.catalog import copies, locations
from ocrtriage.catalog.copies import CopyRecord
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.catalog.ocr_results import best_result_ids, load_ocr_result, withdraw_verified
from ocrtriage.catalog.ocr_work import FlaggedContent, flagged_contents
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.copy import KIND, CopyJob, CopyResult
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.ocr import Doubt, OcrConfig, OcrStatus, Tier
from ocrtriage.model.progress import Reporter
from ocrtriage.ocr.routes import Budget
from ocrtriage.settings import Settings, detection_part
from ocrtriage.workers.base import Outcome

_PDFA = " pdfa"


@dataclass
class CopyRun:
    folder: CopyFolder
    settings: Settings
    config: OcrConfig
    budget: Budget
    report: OcrReport
    adds: bool
    """Otherwise it only brings up to date the copies that the folder has."""
    pdfa: bool

    def write(self, reporter: Reporter) -> None:
        contents = list(flagged_contents(self.folder.catalog, self.config))
        reporter.start("Searchable copies", len(contents))
        due: dict[str, list[CopyRecord]] = {}

        def jobs(parts: Path) -> Iterator[CopyJob]:
            for content in contents:
                records = self._due(content)
                if records and (job := self._job(content, records, new_part(parts))):
                    due[content.sha256] = records
                    yield job
                else:
                    reporter.advance()

        with self.folder.parts_folder() as parts, open_local_runner(KIND, self.settings) as runner:
            for outcome in runner.run(jobs(parts)):
                self._store(outcome, due.pop(outcome.job.sha256))
                reporter.advance()

    def _due(self, content: FlaggedContent) -> list[CopyRecord]:
        """The copies of this content to write. Of the others, the report hears why not."""
        catalog, waiting = self.folder.catalog, any(page.best is None for page in content.pages)
        if waiting and not (content.protected and self.settings.password_file):
            return []
        results = best_result_ids(catalog, content.sha256)
        recipe = " ".join(f"{p.number}:{p.reason}:{results.get(p.number, 'unstored')}" for p in content.pages)
        due = []
        for source in locations_of(catalog, content.sha256):
            path = self.folder.path_for(source, is_image=content.is_image)
            earlier = None if self.adds else copies.copy_at(catalog, path)
            pdfa = earlier.recipe.endswith(_PDFA) if earlier else self.pdfa
            record = CopyRecord(path, bytes(self.folder.path), source, content.sha256, recipe + _PDFA * pdfa)
            try:
                if not self.adds and not self._is_outdated(record):
                    continue
                if not is_copy(catalog, source) and self._is_due(record):
                    due.append(record)
            except OSError as error:
                self._fail(source, cause_of(error))
        return due

    def _is_outdated(self, wanted: CopyRecord) -> bool:
        record = copies.copy_at(self.folder.catalog, wanted.path)
        if record is None or record[:4] != wanted[:4] or record.recipe == wanted.recipe:
            return False
        return self.folder.occupant(wanted.path, record) is Occupant.OUR_COPY

    def _is_due(self, wanted: CopyRecord) -> bool:
        catalog, source, report = self.folder.catalog, wanted.source, self.report.copies
        if source.members and is_locked_away(catalog, source, str(wanted.sha256)):
            report.refused.append(Remark(source, "it lies in a locked file, and its copy would be open"))
            return False
        record = copies.copy_at(catalog, wanted.path)
        found = self.folder.occupant(wanted.path, record)
        if record and record[:5] == wanted[:5] and (found is Occupant.OUR_COPY or record.refusal):
            report.current += not record.refusal
            self._tell(record)
        elif self._has_left(wanted):
            return False
        elif found is Occupant.OTHER_FILE:
            self._fail(source, "a file that ocrtriage did not write is in its place, or it was edited")
        elif record and found is Occupant.OUR_COPY and record.source != source:
            if gives_way(self.folder, record):
                return True
            self._fail(source, "another file's copy has the same name")
        else:
            return True
        return False

    def _has_left(self, wanted: CopyRecord) -> bool:
        """Its place has gone, and it has moved or has a copy from before."""
        catalog, source = self.folder.catalog, wanted.source
        earlier = (copy for copy in copies.copies_of(catalog, source) if copy.sha256 == wanted.sha256)
        return locations.has_moved(catalog, source.uri) or Fate.MISSING in map(self.folder.fate, earlier)

    def _job(self, content: FlaggedContent, records: list[CopyRecord], part: Path) -> CopyJob | None:
        catalog = self.folder.catalog
        unread = tuple((page.reason, page.number) for page in content.pages if page.best is None)
        if len(unread) > self.budget.pages:
            return None
        self.budget.take(Tier.LOCAL, len(unread))
        results = best_result_ids(catalog, content.sha256)
        return CopyJob(
            sha256=content.sha256,
            sources=tuple(record.source for record in records),
            part=bytes(part),
            read=tuple(
                (page.reason, load_ocr_result(catalog, results[page.number]))
                for page in content.pages
                if page.best is not None
            ),
            unread=unread,
            config=self.config,
            detection=detection_part(self.settings),
            pdfa=records[0].recipe.endswith(_PDFA),
        )

    def _store(self, outcome: Outcome[CopyJob, CopyResult], records: list[CopyRecord]) -> None:
        result, part = outcome.result, as_path(outcome.job.part)
        if result:
            self.report.outcomes[Tier.LOCAL].update(result.outcomes)
            self._agree_with(outcome.job, result.flagged)
        for record in records:
            try:
                if result is None:
                    raise OcrtriageError(outcome.problem.message if outcome.problem else "")
                made = record._replace(digest=result.digest, refusal=result.refusal, flagged=result.flagged)
                self._place(made, part, is_last=record is records[-1])
                if result.not_pdfa:
                    self.report.copies.not_pdfa.append(Remark(record.source, result.not_pdfa))
            except (OSError, OcrtriageError) as error:
                self._fail(record.source, cause_of(error))
        part.unlink(missing_ok=True)

    def _agree_with(self, job: CopyJob, flagged: Collection[int]) -> None:
        """A page that a scan of its copy would flag is not verified."""
        verified = (read.page for _, read in job.read if read.outcome is OcrStatus.VERIFIED)
        if disputed := [page for page in verified if page in flagged]:
            with self.folder.catalog.transaction():
                withdraw_verified(self.folder.catalog, job.sha256, disputed, Doubt.COPY_CHECK)
            counts = self.report.outcomes[Tier.LOCAL]
            moved = min(len(disputed), counts[OcrStatus.VERIFIED])
            counts.update({OcrStatus.VERIFIED: -moved, OcrStatus.LOW_CONFIDENCE: moved})

    def _place(self, record: CopyRecord, part: Path, is_last: bool) -> None:
        make_room(self.folder, record.path, self.report.copies)
        earlier = copies.copy_at(self.folder.catalog, record.path)
        if earlier and (earlier.source != record.source or earlier.orphaned) and os.path.lexists(record.path):
            raise OcrtriageError("another file's copy has the same name")
        if record.refusal:
            if earlier and earlier.sha256 == record.sha256 and not earlier.refusal:
                record = record._replace(refusal=f"{record.refusal}. Its earlier copy is kept")
            else:
                if earlier:
                    self.folder.remove(earlier)
                copies.store_copy(self.folder.catalog, record)
        else:
            self.folder.put(part if is_last else shutil.copyfile(part, new_part(part.parent)), record)
            self.report.copies.written += 1
        self._tell(record)

    def _fail(self, source: Location, cause: str) -> None:
        self.report.copies.failed.append(Remark(source, cause))

    def _tell(self, record: CopyRecord) -> None:
        if record.refusal:
            self.report.copies.refused.append(Remark(record.source, record.refusal))
        elif record.flagged:
            self.report.copies.flagged.append(Remark(record.source, "", record.flagged))
