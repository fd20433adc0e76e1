"""Write the searchable copies that are due."""

import os
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ocrtriage.archive.copies.fates import Fate, is_copy
from ocrtriage.archive.copies.folder import CopyFolder, Occupant, as_path, new_part, parts_folder
from ocrtriage.archive.copies.following import NAME_TAKEN, NOT_OURS, cause_of, gives_way, make_room
from ocrtriage.archive.copies.recipes import (
    PDFA,
    copy_job,
    has_its_text,
    is_ready,
    recipe_of,
    withdraw_disputed,
)
from ocrtriage.archive.copies.signature_files import SignatureFiles
from ocrtriage.archive.ocr.plan import OcrReport
from ocrtriage.catalog import copies, locations
from ocrtriage.catalog.copies import CopyRecord
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.catalog.ocr_work import FlaggedContent, flagged_contents
from ocrtriage.catalog.refusals import refusal_of, store_refusal
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.copy import KIND, CopyJob, CopyResult
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.ocr import OcrConfig, OcrStatus, Tier
from ocrtriage.model.progress import Reporter
from ocrtriage.ocr.routes import Budget
from ocrtriage.settings import Settings
from ocrtriage.workers.base import Outcome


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
    without_name: Collection[Location] = ()
    """Images whose copy would take the name of another file."""
    _signature_files: SignatureFiles = field(default_factory=SignatureFiles)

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

        with (
            parts_folder(self.folder.catalog, self.folder.path) as parts,
            open_local_runner(KIND, self.settings) as runner,
        ):
            for outcome in runner.run(jobs(parts)):
                self._store(outcome, due.pop(outcome.job.sha256))
                reporter.advance()

    def _due(self, content: FlaggedContent) -> list[CopyRecord]:
        """The copies of this content to write. Of the others, the report hears why not."""
        catalog = self.folder.catalog
        if not is_ready(content, self.settings) or has_its_text(catalog, content):
            return []
        recipe = recipe_of(catalog, content)
        due = []
        for source in locations_of(catalog, content.sha256):
            path = self.folder.path_for(source, is_image=content.is_image)
            earlier = None if self.adds else copies.copy_at(catalog, path)
            pdfa = earlier.recipe.endswith(PDFA) if earlier else self.pdfa
            record = CopyRecord(path, bytes(self.folder.path), source, content.sha256, recipe + PDFA * pdfa)
            try:
                if not self.adds and not self._is_outdated(record):
                    continue
                if not is_copy(catalog, source) and self._is_due(record, content.is_image):
                    due.append(record)
            except OSError as error:
                self._fail(source, cause_of(error))
        return due

    def _is_outdated(self, wanted: CopyRecord) -> bool:
        record = copies.copy_at(self.folder.catalog, wanted.path)
        if record is None or record[:4] != wanted[:4] or record.recipe == wanted.recipe:
            return False
        return self.folder.occupant(wanted.path, record) is Occupant.OUR_COPY

    def _is_due(self, wanted: CopyRecord, is_image: bool) -> bool:
        catalog, source, report = self.folder.catalog, wanted.source, self.report.copies
        if source.members and is_locked_away(catalog, source, str(wanted.sha256)):
            report.refused.append(Remark(source, "it lies in a locked file, and its copy would be open"))
            return False
        if source in self.without_name:
            report.refused.append(Remark(source, "another file has the name that its copy would get"))
            return False
        if not is_image and (signed := self._signature_files.obstacle(source)):
            self._tell_refusal(wanted, signed)
            return False
        record = copies.copy_at(catalog, wanted.path)
        found = self.folder.occupant(wanted.path, record)
        if record and record[:5] == wanted[:5] and found is Occupant.OUR_COPY:
            report.current += 1
            self._tell_flagged(record)
        elif refusal := refusal_of(catalog, str(wanted.sha256), wanted.recipe.removesuffix(PDFA)):
            self._tell_refusal(wanted, refusal)
        elif self._has_left(wanted):
            return False
        elif found is Occupant.OTHER_FILE:
            self._fail(source, NOT_OURS)
        elif record and found is Occupant.OUR_COPY and record.source != source:
            if gives_way(self.folder, record):
                return True
            self._fail(source, NAME_TAKEN)
        else:
            return True
        return False

    def _has_left(self, wanted: CopyRecord) -> bool:
        """Its place has gone, and it has moved or has a copy from before."""
        catalog, source = self.folder.catalog, wanted.source
        earlier = (copy for copy in copies.copies_of(catalog, source) if copy.sha256 == wanted.sha256)
        return locations.has_moved(catalog, source.uri) or Fate.MISSING in map(self.folder.fate, earlier)

    def _job(self, content: FlaggedContent, records: list[CopyRecord], part: Path) -> CopyJob | None:
        unread = sum(page.best is None for page in content.pages)
        if unread > self.budget.pages:
            return None
        self.budget.take(Tier.LOCAL, unread)
        sources, pdfa = [record.source for record in records], records[0].recipe.endswith(PDFA)
        return copy_job(self.folder.catalog, content, sources, part, self.config, self.settings, pdfa=pdfa)

    def _store(self, outcome: Outcome[CopyJob, CopyResult], records: list[CopyRecord]) -> None:
        job, result, part = outcome.job, outcome.result, as_path(outcome.job.part)
        if result:
            self._count(job, result)
            store_refusal(
                self.folder.catalog, job.sha256, records[0].recipe.removesuffix(PDFA), result.refusal
            )
        for record in records:
            try:
                if result is None:
                    raise OcrtriageError(outcome.problem.message if outcome.problem else "")
                if result.refusal:
                    self._tell_refusal(record, result.refusal)
                else:
                    made = record._replace(digest=result.digest, flagged=result.flagged)
                    self._place(made, part, is_last=record is records[-1])
                if result.not_pdfa:
                    self.report.copies.not_pdfa.append(Remark(record.source, result.not_pdfa))
                if result.loss:
                    self.report.copies.written_anew.append(Remark(record.source, result.loss))
            except (OSError, OcrtriageError) as error:
                self._fail(record.source, cause_of(error))
        part.unlink(missing_ok=True)

    def _count(self, job: CopyJob, result: CopyResult) -> None:
        counts = self.report.outcomes[Tier.LOCAL]
        counts.update(result.outcomes)
        if disputed := withdraw_disputed(self.folder.catalog, job, result.flagged):
            moved = min(disputed, counts[OcrStatus.VERIFIED])
            counts.update({OcrStatus.VERIFIED: -moved, OcrStatus.LOW_CONFIDENCE: moved})

    def _place(self, record: CopyRecord, part: Path, is_last: bool) -> None:
        make_room(self.folder, record.path, self.report.copies)
        earlier = copies.copy_at(self.folder.catalog, record.path)
        if earlier and (earlier.source != record.source or earlier.orphaned) and os.path.lexists(record.path):
            raise OcrtriageError(NAME_TAKEN)
        self.folder.put(part if is_last else shutil.copyfile(part, new_part(part.parent)), record)
        self.report.copies.written += 1
        self._tell_flagged(record)

    def _fail(self, source: Location, cause: str) -> None:
        self.report.copies.failed.append(Remark(source, cause))

    def _tell_refusal(self, wanted: CopyRecord, refusal: str) -> None:
        earlier = copies.copy_at(self.folder.catalog, wanted.path)
        if earlier and earlier.sha256 == wanted.sha256 and not earlier.is_clone:
            refusal += ". Its earlier copy is kept"
        self.report.copies.refused.append(Remark(wanted.source, refusal))

    def _tell_flagged(self, record: CopyRecord) -> None:
        if record.flagged:
            self.report.copies.flagged.append(Remark(record.source, "", record.flagged))
