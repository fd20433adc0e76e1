"""What `extract` returns."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ocrtriage.model.layout import Block, PageLayout, Word
from ocrtriage.model.results import Problem, Reason, TextSource, Verdict
from ocrtriage.text.markdown.records import PageMarkdown, joined, marker


class LazyMarkdown:
    """One content's Markdown, made when it is first asked for. Until then it keeps the file's bytes alive."""

    def __init__(self, make: Callable[[], list[PageMarkdown]]) -> None:
        self._make: Callable[[], list[PageMarkdown]] | None = make
        self._pages: dict[int, PageMarkdown] = {}

    @property
    def pages(self) -> dict[int, PageMarkdown]:
        if make := self._make:
            self._pages, self._make = {page.page: page for page in make()}, None
        return self._pages

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the Markdown, and neither the file nor its passwords."""
        return {"_pages": self.pages, "_make": None}


@dataclass(frozen=True, kw_only=True)
class Page:
    number: int
    """Counted from 1."""
    text: str
    text_source: TextSource
    reason: Reason
    """Why the page did or did not need OCR."""
    language: str | None = None
    """Tesseract's name, such as "deu". None if it is not known."""
    outcome: str | None = None
    """None without OCR. Otherwise "verified", "low-confidence", "empty" or "failed"."""
    warning: str | None = None
    """Why `text` may lack words that the page shows."""
    _markdown: LazyMarkdown = field(repr=False, compare=False)

    @property
    def needs_ocr(self) -> bool:
        return self.reason.needs_ocr

    @property
    def markdown(self) -> str:
        return self._markdown.pages[self.number].markdown

    @cached_property
    def layout(self) -> PageLayout:
        """The page's layout tree of blocks and words. It is empty for a text-only page, such as a mail's."""
        return self._markdown.pages[self.number].layout

    @property
    def width(self) -> float | None:
        """The width in points, as the page is shown. None for a page that is text only."""
        return self.layout.width or None

    @property
    def height(self) -> float | None:
        return self.layout.height or None

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The page's headings, paragraphs, tables and other blocks, in reading order."""
        return self.layout.blocks

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """The page's words, native and recognised alike, in reading order."""
        return self.layout.words


@dataclass(frozen=True, kw_only=True)
class Document:
    name: str | None
    """A member's name in its container, or the path that was given."""
    verdict: Verdict
    """The verdict on the file as it is, with its members. OCR does not change it."""
    sha256: str | None
    size: int | None
    media_type: str | None
    damaged: bool
    error: Problem | None
    pages: tuple[Page, ...]
    """The file's own pages, not its members', or those of them that were asked for."""
    members: tuple["Document", ...]
    page_count: int
    """How many pages the file itself has, whichever were asked for."""

    def page(self, number: int) -> Page:
        """The page with this number, counted from 1."""
        if not 1 <= number <= self.page_count:
            raise IndexError(f"there is no page {number}: the file has {self.page_count}, counted from 1")
        at = bisect_left(self.pages, number, key=lambda page: page.number)
        if at == len(self.pages) or self.pages[at].number != number:
            raise IndexError(f"page {number} was not among the `pages` to extract")
        return self.pages[at]

    @property
    def text(self) -> str:
        """The text of its own pages and then its members', with a blank line between them."""
        parts = (*(page.text for page in self.pages), *(member.text for member in self.members))
        return "\n\n".join(filter(None, (part.strip("\n") for part in parts)))

    @property
    def markdown(self) -> str:
        """Its Markdown, and then each member's under its name. Whatever could not be read has a marker."""
        from ocrtriage.text.markdown.tidy import paragraph

        parts = [joined(page._markdown.pages[page.number] for page in self.pages).rstrip("\n")]
        if self.error:
            parts.append(marker(f"Not read: {paragraph(self.error.message)}"))
        for member in self.members:
            parts += [f"# {paragraph(member.name or '')}", member.markdown.rstrip("\n")]
        text = "\n\n".join(filter(None, parts))
        return text and text + "\n"

    @property
    def warnings(self) -> list[str]:
        """All that `text` may lack, in its members too. Empty if nothing is known to be missing."""
        return list(self._warnings(""))

    def _warnings(self, prefix: str) -> Iterator[str]:
        if self.error:
            yield f"{prefix}Not read: {self.error.message}"
        if self.page_count and not self.pages:
            yield f"{prefix}None of the chosen pages is there: the last is page {self.page_count}"
        if self.damaged:
            yield f"{prefix}The file is damaged: pages or content were lost in repair"
        yield from (prefix + page.warning for page in self.pages if page.warning)
        for member in self.members:
            yield from member._warnings(f"{prefix}{member.name}: ")
