"""The searchable copies that a folder should hold, and the writing of those that it lacks."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ocrtriage.archive.copies.fates import Fate, is_copy
from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.parts import new_part, parts_folder
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.archive.copies.recipes import (
    PDFA,
    copy_job,
    has_its_text,
    is_ready,
    recipe_of,
    withdraw_disputed,
)
from ocrtriage.archive.copies.signature_files import SignatureFiles
from ocrtriage.catalog import copies, locations
from ocrtriage.catalog.copies import CopyRecord, refusal_of, store_refusal
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.catalog.ocr_work import FlaggedContent
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.copy import KIND, CopyJob, CopyResult
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.ocr import OcrConfig, OcrStatus, Tier
from ocrtriage.ocr.routes import Budget
from ocrtriage.settings import Settings
from ocrtriage.workers.base import Outcome


@dataclass
class CopyWriter:
    """Writes the copies of `contents`. Protected pages are read on the way, within `budget`."""

    settings: Settings
    config: OcrConfig
    budget: Budget
    outcomes: Counter[OcrStatus]
    """The run's counts of local OCR outcomes, updated here: a copy's check may take `verified` away."""
    contents: Sequence[FlaggedContent]
    _signature_files: SignatureFiles = field(default_factory=SignatureFiles)

    def write(
        self, folder: CopyFolder, *, adds: bool, pdfa: bool, nameless: Collection[Location] = ()
    ) -> None:
        """Write the wanted copies that the folder lacks. Without `adds`, only renew those that it has.

        `nameless` are the images whose copy would take the name of another file.
        """
        catalog, reporter, contents = folder.catalog, folder.reporter, self.contents
        reporter.start("Searchable copies", len(contents))
        due: dict[str, list[CopyRecord]] = {}

        def jobs(parts: Path) -> Iterator[CopyJob]:
            for content in contents:
                records = []
                for wanted in self._wanted(folder, content, pdfa):
                    try:
                        record = wanted if adds else _as_renewal(folder, wanted)
                        if record and self._is_due(folder, record, content.is_image, nameless):
                            records.append(record)
                    except (OSError, OcrtriageError) as error:
                        folder.report.add_failure(wanted.source, error)
                if records and (job := self._job(catalog, content, records, new_part(parts))):
                    due[content.sha256] = records
                    yield job
                else:
                    reporter.advance()

        with parts_folder(catalog, folder.path) as parts, open_local_runner(KIND, self.settings) as runner:
            for outcome in runner.run(jobs(parts)):
                self._store(folder, outcome, due.pop(outcome.job.sha256))
                reporter.advance()

    def _wanted(self, folder: CopyFolder, content: FlaggedContent, pdfa: bool) -> Iterator[CopyRecord]:
        """The copies that the folder should hold of this content: one for each file that has it."""
        catalog = folder.catalog
        if is_ready(content, self.settings) and not has_its_text(catalog, content):
            recipe = recipe_of(catalog, content) + PDFA * pdfa
            for source in locations_of(catalog, content.sha256):
                if not is_copy(catalog, source):
                    path = folder.path_for(source, is_image=content.is_image)
                    yield CopyRecord(path, bytes(folder.path), source, content.sha256, recipe)

    def _is_due(
        self, folder: CopyFolder, wanted: CopyRecord, is_image: bool, nameless: Collection[Location]
    ) -> bool:
        """Whether to write this copy now. If not, the report gets the reason. Raises if its path is taken."""
        catalog, source, report = folder.catalog, wanted.source, folder.report
        if source.members and is_locked_away(catalog, source, str(wanted.sha256)):
            report.refused.append(Remark(source, "it lies in a locked file, and its copy would be open"))
        elif source in nameless:
            report.refused.append(Remark(source, "another file has the name that its copy would get"))
        elif not is_image and (signed := self._signature_files.obstacle(source)):
            _report_refusal(folder, wanted, signed)
        elif current := folder.holds(wanted):
            report.current += 1
            _report_flagged(folder, current)
        elif refusal := refusal_of(catalog, str(wanted.sha256), wanted.recipe.removesuffix(PDFA)):
            _report_refusal(folder, wanted, refusal)
        elif not _original_has_left(folder, wanted):
            folder.check_available(wanted.path, source)
            return True
        return False

    def _job(
        self, catalog: Catalog, content: FlaggedContent, records: list[CopyRecord], part: Path
    ) -> CopyJob | None:
        """Build the job for these copies, and charge its unread pages to the budget. None if too many."""
        unread = sum(page.best is None for page in content.pages)
        if unread > self.budget.pages:
            return None
        self.budget.take(Tier.LOCAL, unread)
        sources, pdfa = [record.source for record in records], records[0].recipe.endswith(PDFA)
        return copy_job(catalog, content, sources, part, self.config, self.settings, pdfa=pdfa)

    def _store(
        self, folder: CopyFolder, outcome: Outcome[CopyJob, CopyResult], records: list[CopyRecord]
    ) -> None:
        """Put a finished job's file at each record's path, or report why there is none."""
        job, result, part, report = outcome.job, outcome.result, as_path(outcome.job.part), folder.report
        if result:
            self.outcomes.update(result.outcomes)
            if disputed := withdraw_disputed(folder.catalog, job, result.flagged):
                moved = min(disputed, self.outcomes[OcrStatus.VERIFIED])
                self.outcomes.update({OcrStatus.VERIFIED: -moved, OcrStatus.LOW_CONFIDENCE: moved})
            store_refusal(folder.catalog, job.sha256, records[0].recipe.removesuffix(PDFA), result.refusal)
        for record in records:
            try:
                if result is None:
                    raise OcrtriageError(outcome.problem.message if outcome.problem else "")
                if result.refusal:
                    _report_refusal(folder, record, result.refusal)
                    continue
                made = record._replace(digest=result.digest, flagged=result.flagged)
                folder.put(
                    part if record is records[-1] else shutil.copyfile(part, new_part(part.parent)), made
                )
                report.written += 1
                _report_flagged(folder, made)
                if result.not_pdfa:
                    report.not_pdfa.append(Remark(record.source, result.not_pdfa))
                if result.loss:
                    report.written_anew.append(Remark(record.source, result.loss))
            except (OSError, OcrtriageError) as error:
                report.add_failure(record.source, error)
        part.unlink(missing_ok=True)


def _as_renewal(folder: CopyFolder, wanted: CopyRecord) -> CopyRecord | None:
    """The wanted copy, if the folder holds one of the same file from an older recipe. PDF/A stays PDF/A."""
    if (record := copies.copy_at(folder.catalog, wanted.path)) is None:
        return None
    recipe = wanted.recipe.removesuffix(PDFA) + PDFA * record.recipe.endswith(PDFA)
    is_outdated = record.recipe != recipe and folder.holds(wanted._replace(recipe=record.recipe))
    return wanted._replace(recipe=recipe) if is_outdated else None


def _original_has_left(folder: CopyFolder, wanted: CopyRecord) -> bool:
    """Whether the original's folder has gone, and the file has turned up elsewhere or already has a copy."""
    catalog, source = folder.catalog, wanted.source
    earlier = (copy for copy in copies.copies_of(catalog, source) if copy.sha256 == wanted.sha256)
    return locations.has_moved(catalog, source.uri) or Fate.MISSING in map(folder.fate, earlier)


def _report_refusal(folder: CopyFolder, wanted: CopyRecord, refusal: str) -> None:
    earlier = copies.copy_at(folder.catalog, wanted.path)
    if earlier and earlier.sha256 == wanted.sha256 and not earlier.is_clone:
        refusal += ". Its earlier copy is kept"
    folder.report.refused.append(Remark(wanted.source, refusal))


def _report_flagged(folder: CopyFolder, record: CopyRecord) -> None:
    """Report the copy's pages that still need OCR, if it has any."""
    if record.flagged:
        folder.report.flagged.append(Remark(record.source, "", record.flagged))
