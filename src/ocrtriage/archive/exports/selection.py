"""The part of the catalog that an export gives, at one moment, with the text that it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ocrtriage.archive.markdown import Converted, convert
from ocrtriage.archive.texts import extract
from ocrtriage.catalog import feed, files, markdown, texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.revisions import revision_of
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.records import FileRecord, PageRecord
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.text.markdown.records import PageMarkdown


@dataclass(frozen=True)
class ExportOptions:
    verdicts: tuple[Verdict, ...] = ()
    """Empty means all."""
    pages: bool = False
    """One record a page, instead of one a file."""
    text: bool = False
    settings: Settings = field(default_factory=Settings)
    overwrite: bool = False
    markdown: bool = False
    since: str | None = None
    """A change token."""
    words: bool = False
    names: bool = False
    """Markdown files are named after their originals."""


@dataclass
class ExportScope:
    """What an export covers, as one snapshot of the catalog has it."""

    catalog: Catalog
    options: ExportOptions
    since: int | None
    """The reading of the feed's clock that `options.since` stands for."""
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
        """A content's Markdown. None if it is withheld, or the content changed while the export began."""
        failed = self.failed.get(sha256)
        if failed and failed.revision == revision_of(self.catalog, sha256):
            return failed.pages
        return markdown.load_markdown(self.catalog, sha256)

    def unextracted(self) -> list[texts.Unextracted]:
        if not self.options.text:
            return []
        return texts.unextracted(self.catalog, changed=self.changed)

    def unconverted(self) -> list[str]:
        """The hashes of the contents whose Markdown or word positions are needed and not cached."""
        if not (self.options.markdown or self.options.words):
            return []
        return markdown.unconverted(
            self.catalog, self.options.verdicts, changed=self.changed, words=self.options.words
        )

    def incomplete(self) -> set[str]:
        """The hashes of the contents that lack text or Markdown which this export should have."""
        return {*(c.sha256 for c in self.unextracted() if not c.is_protected), *self.unconverted()}


@contextmanager
def open_scope(catalog: Catalog, options: ExportOptions) -> Iterator[ExportScope]:
    """Extract any text that the export needs, and hold a snapshot of the catalog for the block.

    Afterwards it raises if some files could not be read.
    """
    since = None if options.since is None else feed.clock_of(catalog, options.since)
    scope = ExportScope(catalog, options, since, {})
    if since is not None and (options.text or options.markdown):
        feed.note_changes(catalog)
        feed.select_changes(catalog, since)
    if tried := scope.unextracted():
        extract(catalog, tried, options.settings)
    scope.failed = convert(catalog, scope.unconverted(), options.settings, words=options.words)
    with feed.snapshot(catalog, since, scope.incomplete) as scope.change_token:
        yield scope
        _tell_of_failures(scope, {content.sha256 for content in tried})


def _tell_of_failures(scope: ExportScope, tried: set[str]) -> None:
    """Raise if the finished export lacks text or Markdown that could not be had."""
    if unreached := sum(content.lacks_text and content.sha256 in tried for content in scope.unextracted()):
        raise OcrtriageError(
            f"The export is written, but lacks the own text of {unreached:,} of the files: they changed or"
            " cannot be reached. Scan again, then export again."
        )
    for sha256, failed in scope.failed.items():
        for location in files.locations_of(scope.catalog, sha256):
            raise OcrtriageError(
                f"The export is written, but {len(scope.failed):,} of the files could not be converted in"
                f" full. The first is {location}: {failed.problem}."
            )
