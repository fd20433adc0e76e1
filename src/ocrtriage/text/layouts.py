"""Each page's layout tree, from its sound native words and what OCR read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import BinaryIO, Self

from msgspec.structs import replace
from pypdfium2 import raw

from ocrtriage.model.layout import PageContent, PageLayout
from ocrtriage.model.results import Reason, TextSource
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.drawn_order import is_one_flow
from ocrtriage.pdf.native_text import annotation_text, content_text, whole_text
from ocrtriage.pdf.switched_off import with_layers_marked
from ocrtriage.text.best import choose_source
from ocrtriage.text.markdown.records import PageInput
from ocrtriage.text.reordering import packed, parted_stretches


class PageReader:
    """Reads a PDF's native text and words. It calls PDFium, which can abort: use it in a worker."""

    def __init__(self, file: BinaryIO, passwords: Sequence[str]) -> None:
        self._file, self._stack = file, ExitStack()
        self._document = self._stack.enter_context(PdfiumDocument(file, passwords))
        self.unannotated: set[int] = set()
        """Of the pages whose text was read, those that have no annotation, and so no comment."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def _marked(self) -> PdfiumDocument | None:
        """A copy that tells which text is in a layer that is off, if any is."""
        copy = with_layers_marked(self._file, self._document.password)
        with suppress(UnreadableError):
            marked = copy and self._stack.enter_context(PdfiumDocument(copy))
            return marked if marked and len(marked) == len(self._document) else None
        return None

    def content(self, number: int, *, words: bool = True, markup: bool = True) -> PageContent:
        """A page's size, rules and, with `words`, native words. `markup` adds those of stamps and notes."""
        from ocrtriage.pdf.page_content import read_content

        marked = self._marked if words else None
        with (marked or self._document).shown_page(number) as page:
            text = page.get_textpage() if words else None
            return read_content(page, number, text, markup=markup, marked=marked is not None)

    def text(self, number: int, *, markup: bool = True) -> str:
        """A page's native text in reading order, `packed` with the phrases that layout broke up.

        A page that is drawn in reading order needs no layout. One with no annotations joins `unannotated`.
        """
        with self._document.shown_page(number) as page:
            whole = whole_text(text := page.get_textpage())
            drawn, added = content_text(text, whole), annotation_text(page, number, markup=markup)
            if not raw.FPDFPage_GetAnnotCount(page):
                self.unannotated.add(number)
            # Bounded text drops a line break that PDFium put after a raised mark, and so glues two words.
            if not added and drawn == whole and is_one_flow(page, text, drawn):
                return drawn
            from ocrtriage.layout.page import lay_out
            from ocrtriage.pdf.page_content import read_content

            content = None if self._marked else read_content(page, number, text, markup=markup, marked=False)
        ordered = lay_out(content or self.content(number, markup=markup)).text
        return packed(ordered, parted_stretches(f"{drawn}\n{added}", ordered))


def lay_out_pages(
    file: BinaryIO, passwords: Sequence[str], pages: Sequence[PageInput]
) -> Iterator[tuple[PageLayout, TextSource]]:
    """Yield each page's layout, and the source of its text."""
    from ocrtriage.layout.page import lay_out

    with PageReader(file, passwords) as reader:
        for page in pages:
            content, reading = PageContent(0, 0, ()), page.ocr_result
            is_read = bool(reading and reading.lines)  # and so are its annotations
            with suppress(UnreadableError):  # the detector has said so, and the page gets a marker
                content = reader.content(
                    page.classified.number, words=_uses_native_text(page), markup=not is_read
                )
            content, source = _with_reading(page, content)
            yield lay_out(content), source


def _uses_native_text(page: PageInput) -> bool:
    """Whether layout needs the page's native words: not if it has none, or they are wrong or replaced."""
    # The page's marker stands for wrong text that no reading has replaced yet.
    classified, reading = page.classified, page.ocr_result
    if (
        classified.reason is Reason.SCANNED
        and not classified.evidence.chars
        and not classified.evidence.form_fields
    ):
        return False
    if reading is None or not reading.lines:
        return not classified.has_wrong_text
    return not choose_source(classified, True, reading).replaces_native


def _with_reading(page: PageInput, content: PageContent) -> tuple[PageContent, TextSource]:
    """Add OCR's words and table rules to a page's content, and return it with the source of its text."""
    from ocrtriage.layout.recognised import placed_words, rules_of

    reading = page.ocr_result
    source, replaced = choose_source(page.classified, bool(content.words), reading)
    if reading is None or source is TextSource.OWN:
        return content, source
    lines = reading.lines
    if not replaced:
        lines = tuple(
            replace(line, words=tuple(w for w in line.words if not w.native_match)) for line in lines
        )
    read = placed_words(lines, TextSource.REPAIRED if reading.font_maps else TextSource.OWN)
    rules = [*content.rules, *rules_of(reading.grids)]
    return content._replace(words=[*content.words, *read], rules=rules), source
