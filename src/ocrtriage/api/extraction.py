"""`ocrtriage.extract`: one file of any kind in, each page's best text out."""

import operator
import os
import threading
import weakref
from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack
from functools import partial

from ocrtriage.api.arguments import FileSource, caller_location, check_settings, read_source
from ocrtriage.api.documents import Document, LazyMarkdown, Page
from ocrtriage.errors import UsageError
from ocrtriage.formats.content import Content
from ocrtriage.jobs.markdown import pages_of
from ocrtriage.jobs.native_text import Extracted
from ocrtriage.jobs.session import FileSession, Target
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, OcrResult, PageState
from ocrtriage.model.results import Reason, Result
from ocrtriage.ocr.engines import EngineError, UploadsStoppedError
from ocrtriage.ocr.remote import vlm_config
from ocrtriage.settings import DEFAULTS, Settings, load_passwords, ocr_config_of, overridden, with_passwords
from ocrtriage.text.best import best_text, language_of_page, warning_for
from ocrtriage.text.hyphenation import with_words_joined
from ocrtriage.text.markdown.records import PageInput, PageMarkdown

NEEDS_OCR = "A vision model only corrects OCR, so --vlm cannot go with --no-ocr."


def extract(
    source: FileSource,
    *,
    pages: Iterable[int] | Container[int] | None = None,
    ocr: bool = True,
    passwords: Sequence[str] = (),
    language: str | None = None,
    catalog: str | os.PathLike[str] | None = None,
    vlm: str | None = None,
    vlm_model: str | None = None,
    isolate: bool = True,
    settings: Settings = DEFAULTS,
) -> Document:
    """Get a file's text, with OCR only where it is needed. A bad file gets a verdict, not an exception.

    Args:
        source: A path, the file's bytes, or a binary file: a PDF, an image, mail, an archive or a document.
        pages: Only these pages, counted from 1, of the file and of each member. The verdict is of all.
        ocr: False gives native text only.
        catalog: A catalog's folder, made if need be. Results are taken from it and kept in it.
        vlm: The URL of an OpenAI-compatible server, which is sent the pages that local OCR doubts.
        vlm_model: The vision model that it reads them with.
        passwords, language, isolate, settings: As for `inspect`.

    Raises:
        OSError: The path cannot be opened.
        OcrtriageError: A page needs OCR and the engine is missing, the catalog cannot be used, or the
            vision model's server refuses the work.
    """
    settings = check_settings(overridden(settings, language=language))
    passwords = load_passwords(with_passwords(settings, passwords))
    wanted, remote = _wanted(pages), vlm_config(vlm, vlm_model, settings)
    if remote and not ocr:
        raise UsageError(NEEDS_OCR)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    content = read_source(source, settings, catalog)
    if isinstance(content, Result):
        return _document(name, content, (), ())
    held, location = (
        _HeldFile(content, settings, passwords, isolate),
        caller_location(source, expect_pdf=False),
    )
    with ExitStack() as stack:
        if catalog is None:
            session = held.session()
        else:
            from ocrtriage.archive.session import KeepingSession
            from ocrtriage.catalog.database import Catalog
            from ocrtriage.catalog.forgetting import note_extraction
            from ocrtriage.sources.source import uri_of

            kept_in = stack.enter_context(Catalog(catalog, create=True))
            uri = None if name is None else uri_of(name)
            session = KeepingSession(kept_in, settings, passwords, content, isolate=isolate, uri=uri)
        stack.enter_context(session)
        result = session.classify_held(location, with_text=wanted is None)
        if catalog is not None and name is not None:
            note_extraction(kept_in, uri_of(name), str(result.sha256))
        return _Assembler(session, held, ocr, wanted, remote).document(name, location, result)


def _wanted(pages: Iterable[int] | Container[int] | None) -> Container[int] | None:
    """Turn `extract`'s `pages` into a container, or None for all. Raises ValueError for a page 0."""
    if not isinstance(pages, Iterable):
        return pages
    numbers = pages if isinstance(pages, range) else frozenset(map(operator.index, pages))
    if 0 in numbers or (isinstance(numbers, frozenset) and min(numbers, default=1) < 1):
        raise ValueError("pages are counted from 1")
    return numbers


class _HeldFile:
    """The file's bytes, for as long as any of its Markdown has yet to be made."""

    def __init__(self, content: Content, settings: Settings, passwords: Sequence[str], isolate: bool) -> None:
        self.session = partial(FileSession, settings, passwords, content, isolate=isolate)
        self._lock = threading.Lock()
        self._waiting: dict[Target, list[PageInput]] = {}
        self._made: dict[Target, list[PageMarkdown]] = {}
        weakref.finalize(self, content.file.close)

    def promise(self, target: Target, inputs: list[PageInput]) -> LazyMarkdown:
        """Register a content's pages, and return Markdown that is made when it is first asked for."""
        self._waiting[target] = inputs
        return LazyMarkdown(partial(self._markdown, target))

    def _markdown(self, wanted: Target) -> list[PageMarkdown]:
        """Convert a content's pages to Markdown, or return them from the cache.

        The first member that is asked for converts all that wait, since each session unpacks the container
        anew.
        """
        with self._lock:
            if wanted not in self._made:
                with self.session() as session:
                    for target in list(self._waiting) if wanted.locations[0].members else [wanted]:
                        outcomes = session.markdown(target, self._waiting[target], words=True)
                        self._made[target] = [page for outcome in outcomes for page in pages_of(outcome)]
                        del self._waiting[target]
            return self._made[wanted]


class _Assembler:
    """Builds the `Document` of a classified file and its members."""

    def __init__(
        self,
        session: FileSession,
        held: _HeldFile,
        ocr: bool,
        wanted: Container[int] | None,
        remote: OcrConfig | None,
    ) -> None:
        self._session, self._held, self._ocr, self._wanted = session, held, ocr, wanted
        self._remote = remote
        self._pages: dict[str, tuple[Page, ...]] = {}
        """By content, so that a member that repeats is read once."""

    def document(self, name: str | None, location: Location, result: Result) -> Document:
        """Extract or OCR the pages of a file and its members, and return its `Document`."""
        sha256 = str(result.sha256)
        if result.pages and sha256 not in self._pages:
            self._pages[sha256] = self._read(Target(sha256, (location,)), result)
        members = (
            self.document(m.name, location.inner(m.name), m.result) for m in result.members if m.result
        )
        return _document(name, result, self._pages[sha256] if result.pages else (), tuple(members))

    def _read(self, target: Target, result: Result) -> tuple[Page, ...]:
        """OCR the pages that need it, extract the others, and build a `Page` for each."""
        session, config = self._session, ocr_config_of(self._session.settings)
        pages = [page for page in result.pages if self._wanted is None or page.number in self._wanted]
        if not pages:
            return ()
        flagged = {page.number: page.reason for page in pages if page.needs_ocr and self._ocr}
        found = session.recognise(target, flagged, config)
        readings = {number: reading.result for number, reading in found.items()}
        failures = self._correct(target, flagged, readings, self._remote) if self._remote else {}
        read = [number for number, reading in readings.items() if reading.lines]
        native = session.native_text(target, [page.number for page in pages], read)
        inputs = [PageInput(page, readings.get(page.number)) for page in pages]
        markdown = self._held.promise(target, inputs)
        return tuple(
            _page(page, native[page.classified.number], markdown, failures.get(page.classified.number))
            for page in inputs
        )

    def _correct(
        self, target: Target, flagged: dict[int, Reason], readings: dict[int, OcrResult], remote: OcrConfig
    ) -> dict[int, str]:
        """Send the doubtful pages to the vision model, and update `readings` in place.

        Returns the error of each page that failed. Raises UploadsStoppedError if the engine stops.
        """
        from ocrtriage.ocr.earlier_words import with_earlier_words
        from ocrtriage.ocr.routes import is_complex

        doubtful = {
            page: flagged[page]
            for page, local in readings.items()
            if is_complex(PageState(page, flagged[page], best=local.outcome, doubt=local.doubt))
        }
        try:
            found = {
                page: read.result for page, read in self._session.recognise(target, doubtful, remote).items()
            }
        except EngineError as error:
            raise UploadsStoppedError(str(error)) from None
        readings |= {
            page: with_earlier_words(new, readings[page]) for page, new in found.items() if not new.error
        }
        return {page: new.error for page, new in found.items() if new.error}


def _page(page: PageInput, native: Extracted, markdown: LazyMarkdown, failure: str | None) -> Page:
    """Build a `Page` with its best text. `failure` is the vision model's error, which joins the warning."""
    classified, reading = page.classified, page.ocr_result
    warning = warning_for(classified, reading, native.error)
    text, source = best_text(native.text, classified, reading)
    return Page(
        number=classified.number,
        text=with_words_joined(text),
        text_source=source,
        reason=classified.reason,
        language=language_of_page(text, classified, reading),
        outcome=reading.outcome.replace("_", "-") if reading else None,
        warning=f"{warning or f'Page {classified.number}'}. {failure}" if failure else warning,
        _markdown=markdown,
    )


def _document(
    name: str | None, result: Result, pages: tuple[Page, ...], members: tuple[Document, ...]
) -> Document:
    return Document(
        name=name,
        verdict=result.verdict,
        sha256=result.sha256,
        size=result.size,
        media_type=result.media_type,
        damaged=result.damaged,
        error=result.error,
        pages=pages,
        members=members,
        page_count=len(result.pages),
    )
