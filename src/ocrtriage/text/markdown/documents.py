"""Markdown for a page that is text already: a mail, a document, a slide or a sheet."""

import re
import warnings
from collections.abc import Callable

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from ocrtriage.text.markdown.records import PageMarkdown
from ocrtriage.text.markdown.tidy import (
    blocks_of,
    escaped_lines,
    heading_text,
    lost_lines,
    paragraph,
    with_own_numbers,
)

_CELLS = ["td", "th"]
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_STRUCTURE = [*_HEADINGS, "ul", "ol"]
_WIDEST_SPAN = 64


def document_page(
    number: int, text: str, html: str | None, heartbeat: Callable[[], None] = lambda: None
) -> PageMarkdown:
    """Convert a page's HTML to Markdown, and append as paragraphs the lines of `text` that it lacks."""
    blocks, lines = blocks_of(_converted(html, heartbeat)) if html else [], text.splitlines()
    structured = "\n\n".join(blocks)
    rest = _missing(lines, structured) if blocks else lines
    markdown = with_own_numbers("\n\n".join(filter(None, [structured, *map(paragraph, rest)])))
    return PageMarkdown(page=number, markdown=markdown, has_table="\n| ---" in markdown)


def _missing(lines: list[str], markdown: str) -> list[str]:
    """The lines that the Markdown lacks. `lost_lines` alone overlooks short ones, such as a chart's label."""
    lost, kept = set(lost_lines(lines, markdown)), _words(markdown)
    return [line for line in lines if line in lost or ((words := _words(line)) and words.isdisjoint(kept))]


def _words(text: str) -> set[str]:
    """The set of words in a text, less Markdown's marks, since emphasis may begin within a word."""
    return set(re.findall(r"\w+", re.sub(r"[*~`\\]", "", text)))


class _Converter(MarkdownConverter):
    """HTML to Markdown, less pictures, which are members. It calls `heartbeat`: a sheet can take minutes."""

    def __init__(self, heartbeat: Callable[[], None]) -> None:
        super().__init__(heading_style=ATX, bullets="-", strip=["img", "video"], table_infer_header=True)
        self._heartbeat = heartbeat

    def escape(self, text: str, parent_tags: set[str]) -> str:
        self._heartbeat()
        escaped = escaped_lines(text)
        escaped = escaped if parent_tags.isdisjoint(_HEADINGS) else heading_text(escaped)
        return escaped if parent_tags.isdisjoint(_CELLS) else escaped.replace("|", r"\|")


def _converted(html: str, heartbeat: Callable[[], None]) -> str:
    """Convert HTML to Markdown, after simplifying its tables. Empty if it is nested too deeply."""
    with warnings.catch_warnings(action="ignore"):  # of markup that looks like XML, or like a path
        soup = BeautifulSoup(html, "lxml")
    for table in soup.find_all("table"):
        heartbeat()
        if _is_layout(table):
            _dissolve(table)
        else:
            _square(table, soup)
    try:
        return str(_Converter(heartbeat).convert_soup(soup))
    except RecursionError:
        return ""


def _is_layout(table: Tag) -> bool:
    """Whether a table only positions things that a Markdown cell could not hold, such as tables or lists."""
    if table.find("table"):
        return True
    rows = table.find_all("tr")
    is_strip = len(rows) == 1 or len(table.find_all(_CELLS)) == len(rows)
    return is_strip and table.find(_STRUCTURE) is not None


def _dissolve(element: Tag) -> None:
    """Turn a table, its rows and its cells into `div`s, in place."""
    element.name = "div"
    for child in element.find_all(["thead", "tbody", "tfoot", "tr", *_CELLS], recursive=False):
        _dissolve(child)


def _square(table: Tag, soup: BeautifulSoup) -> None:
    """Pad a table in place with empty cells: under cells that span rows, and to fill its first row."""
    # Markdown has no merged cells, and shows only as many columns as the first row has.
    rows, widths = table.find_all("tr"), []
    merged_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(_CELLS):
            while merged_until.get(column, 0) > number:
                cell.insert_before(soup.new_tag("td"))
                column += 1
            across = min(_span(cell, "colspan"), _WIDEST_SPAN)
            cell["colspan"] = str(across)
            if column < _WIDEST_SPAN:
                merged_until |= dict.fromkeys(range(column, column + across), number + _span(cell, "rowspan"))
            column += across
        widths.append(column)
    if rows:
        rows[0].extend([soup.new_tag("td") for _ in range(max(widths) - widths[0])])


def _span(cell: Tag, name: str) -> int:
    stated = str(cell.get(name, ""))[:6]
    return max(1, int(stated)) if stated.isdecimal() else 1
