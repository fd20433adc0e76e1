"""A page's tree as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from msgspec.structs import replace

from ocrtriage.model.layout import (
    HYPHENS,
    Block,
    BlockKind,
    Line,
    PageLayout,
    Word,
    are_unspaced,
    space_between,
)
from ocrtriage.text.hyphenation import with_words_joined
from ocrtriage.text.markdown.tidy import escaped, heading_text, with_own_numbers

_MARKER = re.compile(r"\d{1,3}[.)]|[•◦▪▫■●○‣⁃∙·\ue000-\uf8ff*-]")
_SAFE_LINK = re.compile("(?:https?|ftp|mailto|tel):", re.I)
_MARKUP_AT_START = re.compile(r"^(?=[#>|]|[-+](?: |$)|=+ *$|(?=[:| ]*-)[-:| ]+$)", re.M)
_NUMBER_AT_START = re.compile(r"^(\d{1,9})(?=[.)](?: |$))", re.M)
_BROKEN = "\n"
"""After a hyphen at a line's end, until the page's words have been joined."""
_STILL_BROKEN = re.compile(f"(?<=[{HYPHENS}])\n(?![\n])")
_ROW_END = "\x01"


def markdown_of(layout: PageLayout) -> str:
    """Render a page as Markdown, with every word but those of layers that are switched off."""
    parts: list[str] = []
    shown: list[Block] = []
    for block in layout.blocks:
        if shown and shown[-1].breaks_into(block):
            shown[-1] = replace(shown[-1], own_lines=shown[-1].own_lines + block.own_lines)
        elif block.kind is not BlockKind.HIDDEN:
            shown.append(block)
    for is_list, group in groupby(shown, lambda block: block.kind is BlockKind.LIST_ITEM):
        blocks = list(group)
        parts += [_ROW_END.join(_list(blocks))] if is_list else map(_block, blocks)
    markdown = with_words_joined("\n\n".join(filter(None, parts)))
    return with_own_numbers(_STILL_BROKEN.sub("", markdown).replace(_ROW_END, "\n"))


def _block(block: Block) -> str:
    if block.kind is BlockKind.TABLE:
        return _table(block)
    if block.kind is BlockKind.HEADING:
        return f"{'#' * block.level} {heading_text(_inline(block.lines, ' ', emphasis=False))}"
    if block.kind is BlockKind.LINE_NUMBERS:
        return f"<!-- Line numbers: {' '.join(word.text for word in block.words)} -->"
    lines = _inline(block.lines, f"  {_ROW_END}").split(_ROW_END)
    return _ROW_END.join(map(_as_text, lines))


def _as_text(line: str) -> str:
    """Escape the start of a line, so that it opens no list, heading, quotation or table."""
    return _NUMBER_AT_START.sub(r"\1\\", _MARKUP_AT_START.sub(r"\\", line, 1), 1)


def _list(items: Sequence[Block]) -> Iterator[str]:
    """Yield each list item as Markdown, indented by its level. Numbers stay, and bullets become `-`."""
    indents = [0]
    for item in items:
        first, *rest = item.lines
        marker, lines = "- ", item.lines
        if len(first.words) > 1 and _MARKER.fullmatch(sign := first.words[0].text):
            marker, lines = (
                f"{sign} " if sign[0].isdigit() else marker,
                (Line(first.words[1:], first.wraps), *rest),
            )
        text = _inline(lines, " ")
        indents = indents[: item.level]
        yield " " * indents[-1] + marker + _as_text(text)
        indents.append(indents[-1] + len(marker))


def _table(block: Block) -> str:
    """Render a table. Markdown has no merged cells, so such a cell's text goes in its first position."""
    width, rows = 1 + max(cell.column for cell in block.cells), []
    for cells in block.rows:
        texts = [""] * width
        for cell in cells:
            texts[cell.column] += _inline(cell.lines, " ", emphasis=False).replace("|", r"\|")
        rows.append(f"| {' | '.join(texts)} |")
    return _ROW_END.join([rows[0], "|---" * width + "|", *rows[1:]])


def _inline(lines: Sequence[Line], hard_break: str, *, emphasis: bool = True) -> str:
    """Render lines with their emphasis and links. `hard_break` follows a line that does not wrap."""
    parts: list[str] = []
    run: list[str] = []
    last = style = lines[0].words[0]
    wraps = False
    for line in lines:
        for at, word in enumerate(line.words):
            if run:
                joint = space_between(last, word) if at else _line_end(last, word, wraps, hard_break)
                is_restyled = emphasis and (word.bold != style.bold or word.italic != style.italic)
                if joint != _BROKEN and (is_restyled or word.link != style.link or len(joint) > 1):
                    parts += [_styled("".join(run), style, emphasis), joint]
                    run, style = [], word
                else:
                    run.append(joint)
            run.append(word.text)
            last = word
        wraps = line.wraps
    return "".join([*parts, _styled("".join(run), style, emphasis)])


def _line_end(last: Word, word: Word, wraps: bool, hard_break: str) -> str:
    """What joins the `last` word of a line to the first `word` of the next."""
    if last.text[-1] in HYPHENS and last.text[-2:-1].isalnum() and word.text[0].isalnum():
        return _BROKEN
    if not wraps:
        return hard_break
    return "" if are_unspaced(last, word) else " "


def _styled(text: str, style: Word, emphasis: bool) -> str:
    """Escape the text, and give it the link, if safe, and the bold and italics of the word `style`."""
    text = escaped(text)
    if style.link and _SAFE_LINK.match(style.link):
        label = re.sub(r"[\[\]]", r"\\\g<0>", text)
        text = f"[{label}]({quote(style.link, safe='%/:?#@!$&*+,;=~')})"
    marks = "*" * (2 * style.bold + style.italic) if emphasis and any(map(str.isalnum, text)) else ""
    return marks + text + marks
