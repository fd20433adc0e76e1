"""Extract some pages' native text and comments, and what the file says about itself."""

from contextlib import ExitStack
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.document.opening import OpenFile
from ocrtriage.formats.file_types import FileKind
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.model.properties import Properties
from ocrtriage.model.results import Verdict
from ocrtriage.text.reordering import packed
from ocrtriage.workers.base import Context, JobKind

BATCH_PAGES = 500
_COMMENTS_LOST = "some of its comments cannot be read"


class ExtractJob(PageBatch, frozen=True):
    flagged: frozenset[int]
    """OCR will read what these pages' annotations show, so that is left out here. Their comments are not."""
    properties: bool = False

    def retries(self) -> list[Self]:
        """Try the pages apart from the properties, and then in halves."""
        if self.properties and self.pages:
            return [replace(self, properties=False), replace(self, pages=())]
        return super().retries()


class Extracted(Struct, frozen=True, array_like=True):
    page: int
    text: str
    """The text and the phrases that layout split, `packed` into one string. Read it through `text.best`."""
    error: str | None = None
    comments: str = ""


class Extraction(Struct, frozen=True, array_like=True):
    pages: list[Extracted]
    properties: Properties | None = None


KIND = JobKind(__name__, ExtractJob, Extraction, batch_size=0)


def run(job: ExtractJob, context: Context) -> Extraction:
    return extract_from(open_file(job.sha256, job.locations, context), job, context)


def extract_from(file: OpenFile, job: ExtractJob, context: Context) -> Extraction:
    pages, unannotated = _texts(job, file, context)
    if file.type.kind is FileKind.PDF and not unannotated.issuperset(job.pages):
        pages = _with_comments(pages, file, context)
    return Extraction(pages, _properties(file, context) if job.properties else None)


def _with_comments(pages: list[Extracted], file: OpenFile, context: Context) -> list[Extracted]:
    """Add each page's comments. qpdf reads them, since PDFium does not tell which lie in a hidden layer."""
    from ocrtriage.formats.comments import comments_on
    from ocrtriage.pdf.document import LockedError
    from ocrtriage.pdf.layers import Layers
    from ocrtriage.pdf.objects import limit_qpdf
    from ocrtriage.pdf.opening import CannotOpenError, open_pdf

    limit_qpdf()
    with ExitStack() as stack:
        try:
            opened = open_pdf(file.as_pdf(context.heartbeat), context.passwords, stack)
        except CannotOpenError as refusal:
            if refusal.result.verdict is Verdict.ENCRYPTED:  # another run may have the password
                raise LockedError("it needs a password that was not given") from None
            return [replace(page, error=page.error or _COMMENTS_LOST) for page in pages]
        layers, done = Layers(opened.pdf), []
        for page in pages:
            context.heartbeat()
            leaf = opened.pages[page.page - 1] if page.page <= len(opened.pages) else None
            # A lost page has made its file a damaged one, and is counted as such.
            comments, lost = comments_on(leaf[0], layers) if leaf else ("", False)
            error = page.error or (_COMMENTS_LOST if lost else None)
            done.append(replace(page, comments=comments, error=error))
    return done


def _properties(file: OpenFile, context: Context) -> Properties:
    """The file's own metadata, or empty properties if it is unreadable. Raises LockedError."""
    from ocrtriage.pdf.document import LockedError, UnreadableError

    try:
        return file.properties(context.passwords)
    except LockedError:
        raise
    except UnreadableError:
        return Properties()


def _texts(job: ExtractJob, file: OpenFile, context: Context) -> tuple[list[Extracted], set[int]]:
    """Each page's native text or its error, and the pages that are known to have no annotation."""
    from ocrtriage.pdf.document import LockedError, UnreadableError
    from ocrtriage.text.layouts import PageReader

    if not (file.has_pictures and job.pages):
        return [Extracted(page, packed(file.text_page(page).text)) for page in job.pages], set()
    try:
        reader = PageReader(file.as_pdf(context.heartbeat), context.passwords)
    except LockedError:
        raise  # another run may have the password
    except UnreadableError as error:
        return [Extracted(page, "", str(error)) for page in job.pages], set()
    texts = []
    with reader:
        for page in job.pages:
            context.heartbeat()
            try:
                texts.append(Extracted(page, reader.text(page, markup=page not in job.flagged)))
            except UnreadableError as error:
                texts.append(Extracted(page, "", str(error)))
    return texts, reader.unannotated
