"""Each page's tree, from its sound native words and what OCR read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO

from msgspec.structs import replace

from ocrtriage.layout.page import lay_out
from ocrtriage.layout.recognised import placed_words, rules_of
from ocrtriage.model.layout import PageContent, PageLayout
from ocrtriage.model.results import Reason, TextSource
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.page_content import read_content
from ocrtriage.pdf.switched_off import with_layers_marked
from ocrtriage.text.best import choose_source
from ocrtriage.text.markdown.records import PageInput


def lay_out_pages(
    file: BinaryIO, passwords: Sequence[str], pages: Sequence[PageInput]
) -> Iterator[tuple[PageLayout, TextSource]]:
    """It calls PDFium, which can abort: use it in a worker."""
    with ExitStack() as stack:
        document, marked = stack.enter_context(PdfiumDocument(file, passwords)), None
        if any(map(_uses_native_text, pages)) and (marked := with_layers_marked(file, document.password)):
            document = stack.enter_context(PdfiumDocument(marked))
        for page in pages:
            content, reading = PageContent(0, 0, ()), page.ocr_result
            with suppress(UnreadableError):  # the detector has said so, and the page gets a marker
                content = read_content(
                    document,
                    page.classified.number,
                    words=_uses_native_text(page),
                    markup=not (reading and reading.lines),  # OCR has read the annotations too
                    marked=marked is not None,
                )
            content, source = _with_reading(page, content)
            yield lay_out(content), source


def _uses_native_text(page: PageInput) -> bool:
    """Wrong text that no reading has replaced yet is left out: the page's marker stands for it."""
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
