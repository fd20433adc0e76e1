"""Each page's Markdown, with a marker for what is missing."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

import msgspec

from ocrtriage.model.layout import BlockKind
from ocrtriage.text.best import warning_for
from ocrtriage.text.layouts import lay_out_pages
from ocrtriage.text.markdown.blocks import markdown_of
from ocrtriage.text.markdown.records import PageInput, PageMarkdown, marker
from ocrtriage.text.markdown.tidy import compacted, paragraph


def convert_pages(
    file: BinaryIO,
    passwords: Sequence[str],
    pages: Sequence[PageInput],
    *,
    compact: bool = False,
    words: bool = False,
    heartbeat: Callable[[], None] = lambda: None,
) -> list[PageMarkdown]:
    """Convert pages to Markdown, each with its layout if `words` is set. PDFium can abort: use a worker."""
    converted = []
    for page, (layout, source) in zip(pages, lay_out_pages(file, passwords, pages), strict=True):
        markdown = compacted(markdown_of(layout)) if compact else markdown_of(layout)
        if warning := warning_for(page.classified, page.ocr_result):
            markdown = f"{marker(paragraph(warning))}\n\n{markdown}".rstrip()
        converted.append(
            PageMarkdown(
                page=page.classified.number,
                markdown=markdown,
                source=source,
                has_table=any(block.kind is BlockKind.TABLE for block in layout.blocks),
                has_columns=layout.has_columns,
                warning=warning,
                packed_layout=msgspec.json.encode(layout).decode() if words else "",
            )
        )
        heartbeat()
    return converted
