"""Each page's Markdown: its sound native text, what OCR read, and a marker for what is missing."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from liteparse import ParsedPage

from ocrtriage.model.results import PageResult, Reason, TextSource
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.native_text import native_text
from ocrtriage.text.best import additions, choose_source, warning_for
from ocrtriage.text.hyphenation import lost_hyphens
from ocrtriage.text.markdown.gutters import with_columns_parted
from ocrtriage.text.markdown.layout import blocks_with_headings, bytes_for_layout, columns_of, lay_out
from ocrtriage.text.markdown.records import PageInput, PageMarkdown, marker
from ocrtriage.text.markdown.tidy import compacted, has_table, lost_lines, paragraph
from ocrtriage.text.markdown.typeset import Typeset, line_by_line, typeset


def convert_pages(
    file: BinaryIO,
    passwords: Sequence[str],
    pages: Sequence[PageInput],
    *,
    compact: bool = False,
    layout: bool = True,
    heartbeat: Callable[[], None] = lambda: None,
) -> list[PageMarkdown]:
    """It calls PDFium and LiteParse, which can abort: use it in a worker. Without `layout`, only PDFium."""
    converted = []
    with PdfiumDocument(file, passwords) as document:
        numbers = [page.classified.number for page in pages if layout and _uses_native_text(page)]
        data = bytes_for_layout(file, document) if numbers else b""
        layouts = lay_out(
            data,
            numbers,
            document.password,
            include_complexity=True,
            emit_word_boxes=True,
        )
        for page in pages:
            own = Typeset([])
            if _uses_native_text(page):
                own = _own(document, page.classified, next(layouts, None))
            converted.append(_compose(page, own, compact, layout))
            heartbeat()
    return converted


def _uses_native_text(page: PageInput) -> bool:
    """Wrong text that no reading has replaced yet is left out: the page's marker stands for it."""
    classified, reading = page.classified, page.ocr_result
    if classified.reason is Reason.SCANNED and not classified.evidence.chars:
        return False
    if reading is None or not reading.lines:
        return not classified.has_wrong_text
    return not choose_source(classified, True, reading).replaces_native


def _own(document: PdfiumDocument, page: PageResult, parsed: ParsedPage | None) -> Typeset:
    """The layout, then the lines that it dropped, such as slanted ones and those of annotations."""
    lines: list[str] = []
    with suppress(UnreadableError):  # the detector has said so, and the page gets a marker
        # OCR reads a flagged page's annotations, which would then be there twice.
        lines = native_text(document, page.number, annotations=not page.needs_ocr).split("\n")
    parsed = parsed and with_columns_parted(parsed)
    blocks = blocks_with_headings(parsed) if parsed else []
    if mended := lost_hyphens("\n".join(lines)):  # LiteParse drops every hyphen at a line's end
        blocks = [re.sub(r"[^\W\d_]+", lambda word: mended.get(word[0], word[0]), block) for block in blocks]
    lost = lost_lines(lines, parsed.markdown if parsed else "")
    return Typeset([*blocks, *map(paragraph, lost)], columns_of(parsed))


def _compose(page: PageInput, own: Typeset, compact: bool, layout: bool) -> PageMarkdown:
    body, source = _with_reading(page, own, layout)
    warning = warning_for(page.classified, page.ocr_result)
    markdown = "\n\n".join(body.blocks)
    if compact:
        markdown = compacted(markdown)
    if warning:
        markdown = f"{marker(paragraph(warning))}\n\n{markdown}".rstrip()
    return PageMarkdown(
        page=page.classified.number,
        markdown=markdown,
        source=source,
        has_table=has_table(markdown),
        has_columns=body.columns > 1,
        warning=warning,
    )


def _with_reading(page: PageInput, own: Typeset, layout: bool) -> tuple[Typeset, TextSource]:
    reading = page.ocr_result
    source, replaced = choose_source(page.classified, bool(own.blocks), reading)
    if reading is None or source is TextSource.OWN:
        return own, source
    set_lines = partial(typeset, grids=reading.grids) if layout else line_by_line
    if replaced:
        return set_lines(reading.lines), source
    added = {anchor: set_lines(lines) for anchor, lines in additions(own.blocks, reading.lines).items()}
    blocks = []
    for index in range(-1, len(own.blocks)):
        blocks += own.blocks[max(index, 0) : index + 1] + (added[index].blocks if index in added else [])
    columns = max(part.columns for part in (own, *added.values()))
    return Typeset(blocks, columns), source
