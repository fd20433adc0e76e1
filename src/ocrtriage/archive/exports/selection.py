"""The part of the catalog that an export gives, at one moment, with the text that it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ocrtriage.archive.exports.options import ExportOptions
from ocrtriage.archive.markdown import Converted, convert
from ocrtriage.archive.texts import extract
from ocrtriage.catalog import feed, files, markdown, texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.revisions import revision_of
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.records import FileRecord, PageRecord
from ocrtriage.text.markdown.records import PageMarkdown


@dataclass
class Selection:
    catalog: Catalog
    options: ExportOptions
    since: int | None
    """The feed's clock."""
    failed: dict[str, Converted]
    change_token: str = ""

    @property
    def changed(self) -> bool:
        return self.since is not None

    def files(self) -> Iterator[FileRecord]:
        return files.iter_files(self.catalog, self.options.verdicts, changed=self.changed)

    def pages(self) -> Iterator[PageRecord]:
        return files.iter_pages(self.catalog, self.options.verdicts, changed=self.changed)

    def contents(self) -> Iterator[list[FileRecord]]:
        return files.iter_contents(self.catalog, self.options.verdicts, changed=self.changed)

    def markdown(self, sha256: str) -> list[PageMarkdown] | None:
        """None if it is withheld, or the content changed while the export began."""
        failed = self.failed.get(sha256)
        if failed and failed.revision == revision_of(self.catalog, sha256):
            return failed.pages
        return markdown.load_markdown(self.catalog, sha256)

    def unextracted(self) -> list[texts.Unextracted]:
        if not self.options.text:
            return []
        return texts.unextracted(self.catalog, changed=self.changed)

    def unconverted(self) -> list[str]:
        if not self.options.markdown:
            return []
        return markdown.unconverted(self.catalog, self.options.verdicts, changed=self.changed)

    def incomplete(self) -> set[str]:
        return {*(c.sha256 for c in self.unextracted() if not c.is_protected), *self.unconverted()}


@contextmanager
def selected(catalog: Catalog, options: ExportOptions) -> Iterator[Selection]:
    """Read what is new before the block, and after it tell of the files that could not be read."""
    since = None if options.since is None else feed.clock_of(catalog, options.since)
    selection = Selection(catalog, options, since, {})
    if since is not None and (options.text or options.markdown):
        feed.note_changes(catalog)
        feed.select_changes(catalog, since)
    if tried := selection.unextracted():
        extract(catalog, tried, options.settings)
    selection.failed = convert(catalog, selection.unconverted(), options.settings)
    with feed.snapshot(catalog, since, selection.incomplete) as selection.change_token:
        yield selection
        _tell_of_failures(selection, {content.sha256 for content in tried})


def _tell_of_failures(selection: Selection, tried: set[str]) -> None:
    if unreached := sum(
        content.lacks_text and content.sha256 in tried for content in selection.unextracted()
    ):
        raise OcrtriageError(
            f"The export is written, but lacks the own text of {unreached:,} of the files: they changed or"
            " cannot be reached. Scan again, then export again."
        )
    for sha256, failed in selection.failed.items():
        for location in files.locations_of(selection.catalog, sha256):
            raise OcrtriageError(
                f"The export is written, but {len(selection.failed):,} of the files could not be converted in"
                f" full. The first is {location}: {failed.problem}."
            )
