"""Which files `replace` will exchange, and why it leaves the others alone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ocrtriage.archive.copies.fates import is_copy
from ocrtriage.archive.copies.paths import NAME_BYTES, as_path
from ocrtriage.archive.copies.recipes import has_its_text, is_ready, recipe_of
from ocrtriage.archive.copies.signature_files import SignatureFiles
from ocrtriage.archive.exclusion import excluded_error
from ocrtriage.archive.replacing.report import ReplaceReport
from ocrtriage.archive.replacing.swapping import obstacle
from ocrtriage.catalog import replacements
from ocrtriage.catalog.copies import refusal_of, store_refusal
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded_within
from ocrtriage.catalog.files import files_with
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import SeenSince, count_within
from ocrtriage.catalog.ocr_work import FlaggedContent
from ocrtriage.errors import UsageError, cause_of
from ocrtriage.jobs import appendable
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import S3_SCHEME, Location, Remark, path_text
from ocrtriage.model.progress import Reporter
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Reason
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.sources.source import Source, uri_of

FOR_REPLACE = " in place"
"""Ends the recipe of a refusal that holds only for `replace`."""
WAITING_FOR_OCR = "some of its pages are waiting for `ocr`"
_DAMAGED = "it is damaged"


class ContentToReplace(NamedTuple):
    content: FlaggedContent
    places: list[Location]


def path_beside(image: bytes) -> bytes:
    """The path of the searchable PDF that goes beside an image."""
    return image + b".pdf"


def plan(
    catalog: Catalog,
    settings: Settings,
    contents: Sequence[FlaggedContent],
    within: Places | SeenSince | None,
    reporter: Reporter,
) -> tuple[list[ContentToReplace], ReplaceReport]:
    """Decide which files to replace. The report says why the others are left alone."""
    planner = _ReplacePlanner(catalog, settings, within, has_passwords=bool(load_passwords(settings)))
    work = {c.sha256: ContentToReplace(c, places) for c in contents if (places := planner.places(c))}
    report = planner.report
    pdfs = [item for item in work.values() if not item.content.is_image]
    reporter.start("Looking for signatures and damage", len(pdfs))
    with open_local_runner(appendable.KIND, settings) as runner:
        for outcome in runner.run(appendable.AppendableJob(w.content.sha256, tuple(w.places)) for w in pdfs):
            if why := outcome.problem.message if outcome.problem else outcome.result:
                remarks = report.failed if outcome.problem else report.left_alone
                content, places = work.pop(outcome.job.sha256)
                remarks += (Remark(at, why) for at in places)
                if not (outcome.problem or content.protected):  # so that no later run need open it
                    store_refusal(catalog, content.sha256, recipe_of(catalog, content) + FOR_REPLACE, why)
            reporter.advance()
    for content, places in work.values():
        (report.images if content.is_image else report.files).extend(places)
    return list(work.values()), report


@dataclass
class _ReplacePlanner:
    catalog: Catalog
    settings: Settings
    within: Places | SeenSince | None
    has_passwords: bool
    report: ReplaceReport = field(default_factory=ReplaceReport)
    _signature_files: SignatureFiles = field(default_factory=SignatureFiles)
    _real_paths: set[bytes] = field(default_factory=set)

    def places(self, content: FlaggedContent) -> list[Location]:
        """The paths at which this content will be replaced. The report gets the reason for each other one."""
        catalog, places = self.catalog, []
        is_current, unfit = has_its_text(catalog, content), self._unfit(content)
        for file in files_with(catalog, content.sha256):
            at = file.location
            if (self.within is not None and at.uri not in self.within) or is_copy(catalog, at):
                continue
            try:
                if is_current or (content.is_image and self._has_its_pdf(at, content.sha256)):
                    self.report.current += 1
                elif why := self._out_of_bounds(file) or unfit or self._obstacle(at.uri, content.is_image):
                    self.report.left_alone.append(Remark(at, why))
                else:
                    places.append(at)
            except OSError as error:
                self.report.failed.append(Remark(at, cause_of(error)))
        return places

    def _unfit(self, content: FlaggedContent) -> str | None:
        """Say why no file with this content can be replaced, if that is so."""
        if content.protected and not self.has_passwords:
            return "it needs a password: give --password-file"
        if any(page.reason is Reason.UNREADABLE for page in content.pages):
            return _DAMAGED
        if not is_ready(content, self.settings):
            return WAITING_FOR_OCR
        recipe, refusal = (
            recipe_of(self.catalog, content),
            partial(refusal_of, self.catalog, content.sha256),
        )
        return refusal(recipe) or refusal(recipe + FOR_REPLACE)

    @staticmethod
    def _out_of_bounds(file: FileRecord) -> str | None:
        """Say why this file cannot be replaced, by what the catalog knows of it."""
        if file.location.members:
            return "it lies inside another file"
        if file.location.uri.startswith(S3_SCHEME):
            return "it is in S3"
        if file.missing:
            return "it lies in a place that has gone"
        return _DAMAGED if file.damaged else None

    def _obstacle(self, uri: bytes, is_image: bool) -> str | None:
        """Say why this file cannot be replaced, by what is on the disk."""
        if why := obstacle(as_path(uri), beside=is_image):
            return why
        if (
            why := self._name_taken(path_beside(uri))
            if is_image
            else self._signature_files.obstacle(Location(uri))
        ):
            return why
        if (real := os.path.realpath(uri)) in self._real_paths:
            return "it is another path of a file that is replaced"
        self._real_paths.add(real)
        return None

    def _name_taken(self, path: bytes) -> str | None:
        """Say why an image's PDF cannot have this path, if it cannot."""
        if len(os.path.basename(path)) > NAME_BYTES:  # noqa: PTH119
            return "its name is too long to end in .pdf"
        if not os.path.lexists(path):
            return None
        if any(made.is_beside for made in replacements.at_path(self.catalog, path)):
            return "the PDF beside it shows an earlier image: delete that, and run this again"
        return "another file has the name that its PDF would get"

    def _has_its_pdf(self, image: Location, sha256: str) -> bool:
        """Whether `replace` has made a PDF of this image's present content, which is still there."""
        made = replacements.of_source(self.catalog, image.uri)
        made += replacements.at_path(self.catalog, path_beside(image.uri))
        return not image.members and any(pdf.sha256 == sha256 and os.path.lexists(pdf.path) for pdf in made)


def chosen_places(catalog: Catalog, paths: Sequence[str | os.PathLike[str]]) -> Places | None:
    """Check the paths that the user named, and return them as a set. None stands for everything."""
    places = [(source.uri, source.prefix) for source in map(Source, map(uri_of, paths))]
    for place in places:
        refuse_excluded_place(catalog, *place)
        if not (count_within(catalog, *place) or replacements.any_within(catalog, *place)):
            raise UsageError(f"The catalog holds nothing at {path_text(place[0])}.")
    return Places(places) if places else None


def refuse_excluded_place(catalog: Catalog, uri: bytes, prefix: bytes) -> None:
    """Raise if every file at or below this URI is excluded."""
    if 0 < count_excluded_within(catalog, uri, prefix) == count_within(catalog, uri, prefix):
        raise excluded_error(uri)
