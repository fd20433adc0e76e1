"""What goes into a conversion and what comes out. Light to import."""

from collections.abc import Iterable

from msgspec import Struct, json

from ocrtriage.model.layout import PageLayout
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.results import PageResult, TextSource


class PageInput(Struct, frozen=True):
    classified: PageResult
    ocr_result: OcrResult | None = None


class PageMarkdown(Struct, frozen=True, kw_only=True):
    page: int
    markdown: str
    source: TextSource = TextSource.OWN
    has_table: bool = False
    has_columns: bool = False
    warning: str | None = None
    """What the page's marker says, if it has one."""
    is_missing: bool = False
    """It is only a marker."""
    packed_layout: str = ""
    """Its layout, if that was asked for. As JSON it takes a fifth of the memory."""

    @property
    def layout(self) -> PageLayout:
        return json.decode(self.packed_layout, type=PageLayout) if self.packed_layout else PageLayout()

    @classmethod
    def missing(cls, page: int, why: str) -> "PageMarkdown":
        warning = f"Page {page} {why}"
        return cls(page=page, markdown=marker(warning), warning=warning, is_missing=True)


def marker(warning: str) -> str:
    return f"> **[{warning}]**"


def joined(pages: Iterable[PageMarkdown], *, page_markers: bool = False) -> str:
    parts = []
    for page in pages:
        parts += [f"<!-- Page {page.page} -->" if page_markers else "", page.markdown]
    text = "\n\n".join(filter(None, parts))
    return text and text + "\n"
