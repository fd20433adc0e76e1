"""Markdown as text: cutting it into blocks, and keeping a document's words from acting as markup."""

import re
from collections import Counter
from collections.abc import Iterable

from ocrtriage.language.spelling import bare_letters

_FENCE = "```"
_BLOCK = re.compile(r"^```[^`\n]*\n.*?^```$|^[^\S\n]*\S.*?(?=\n\s*\n|\n```[^`\n]*\n|\Z)", re.S | re.M)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe]")
_ACTIVE = re.compile(
    r"""(?<!\\)(\\*)(
        <(?=[a-z/!?])(?!https?://[^\s<>]*>)           # a tag or a comment
      | !(?=\[)                                       # a picture, which would be fetched
      | (?<=\])\((?!<?(?:https?|ftp|mailto|tel):)     # a link to anything but the web, mail or a phone
      | (?<=\]):                                      # a link's definition
    )""",
    re.I | re.X,
)
_FILLER = re.compile(r"(?:[.·…_] ?){4,}")
_SPECIAL = re.compile(r"[\\`*_<\]~&\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe]")
_INLINE_MARKUP = re.compile(r"[\\`*_~]|&(?=#?\w+;)|<(?=[a-z/!?]|[^\s<>]*@)|(?<=\])[(:]", re.I)
_BLOCK_MARKUP = re.compile(r"^( *)(?=[#>]|=+ *$)", re.M)
_NUMBERED = re.compile(r"( *)(?:(\d{1,9})[.)](?: |$))?")
_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+\s*$)")


def blocks_of(markdown: str) -> list[str]:
    """Split Markdown into paragraphs, lists, tables and code, each made safe to render and to print."""
    blocks = map(_tidied, _BLOCK.findall(_CONTROLS.sub("", markdown)))
    return [block for block in blocks if block]


def _tidied(block: str) -> str:
    """Make a block safe: give code a fence that it cannot close, and escape active markup in all else."""
    lines = block.split("\n")
    if len(lines) < 2 or not lines[0].startswith(_FENCE) or lines[-1] != _FENCE:
        return _inert(block.rstrip())
    code = "\n".join(lines[1:-1]).rstrip()
    fence = max((run + "`" for run in re.findall("`{3,}", code)), key=len, default=_FENCE)
    return code and f"{fence}\n{code}\n{fence}"


def _inert(text: str) -> str:
    """Escape tags, pictures, unsafe links, link definitions and code fences."""
    escaped = _ACTIVE.sub(lambda at: at[1] + "\\" * (len(at[1]) % 2 == 0) + at[2], text)
    return re.sub(r"(?m)^( *)(?=```|~~~)", r"\1\\", escaped)


def escaped(text: str) -> str:
    """Escape inline markup, so that the text renders as it is. Control characters become U+FFFD."""
    if not _SPECIAL.search(text):
        return text
    return _INLINE_MARKUP.sub(r"\\\g<0>", _CONTROLS.sub("\ufffd", text))


def escaped_lines(text: str) -> str:
    """So that none opens a heading or a quotation either. One that looks like a list's item becomes one."""
    return _BLOCK_MARKUP.sub(r"\1\\", escaped(_CONTROLS.sub("", text)))


def with_own_numbers(markdown: str) -> str:
    """A renderer counts on from a list's first number. Where the page does not, a comment ends the list."""
    lines: list[str] = []
    expected: dict[int, int] = {}  # by indent
    fence = ""
    for line in markdown.split("\n"):
        if fence or line.startswith(_FENCE):
            fence = "" if line == fence else fence or line
        elif line and (start := _NUMBERED.match(line)) and (start[2] or not lines or not lines[-1]):
            indent = len(start[1])
            if start[2] and expected.get(indent, int(start[2])) != int(start[2]):
                lines.append(f"{start[1]}<!-- -->")
            expected = {other: number for other, number in expected.items() if other < indent}
            expected |= {indent: int(start[2]) + 1} if start[2] else {}
        lines.append(line)
    return "\n".join(lines)


def heading_text(markdown: str) -> str:
    """Escape any `#` at the end of a heading's text, which would close the heading and not be shown."""
    return _CLOSING_HASHES.sub(r"\\", markdown)


def paragraph(text: str) -> str:
    """Plain text as a paragraph or a heading that reads the same."""
    return heading_text(re.sub(r"^(?=[#>|])", r"\\", escaped(" ".join(_CONTROLS.sub("", text).split()))))


def compacted(markdown: str) -> str:
    """Cut dot leaders and fill-in blanks to three characters."""
    plain = re.sub(r"(?:\\_){4,}", r"\\_\\_\\_", markdown)
    return _FILLER.sub(lambda run: run[0][0] * 3 + " " * run[0].endswith(" "), plain)


def lost_lines(lines: Iterable[str], markdown: str) -> list[str]:
    """The lines that the layout left out.

    A line counts as lost when its words are not there and its letters are missing too. Either test
    alone errs: on words that were reordered or joined, and on text that is printed twice.
    """
    kept = bare_letters(markdown)
    squashed = [(line, bare_letters(line)) for line in lines]
    missing = Counter("".join(letters for _, letters in squashed)) - Counter(kept)
    lost = []
    for line, letters in squashed:
        if not letters or (Counter(letters) & missing).total() < 0.8 * len(letters):
            continue
        absent = sum(len(word) for word in map(bare_letters, line.split()) if word not in kept)
        if absent * 2 > len(letters):
            lost.append(line)
            missing -= Counter(letters)
    return lost
