"""Recognised lines as Markdown. They are set as real text on a sheet in memory, for LiteParse to lay out."""

import math
import re
from collections.abc import Sequence
from io import BytesIO
from statistics import median, median_low
from typing import NamedTuple

from pikepdf import Dictionary, Name, Pdf

from ocrtriage.recognition import Line, Word
from ocrtriage.text.best import without_false_spaces
from ocrtriage.text.markdown.layout import lay_out
from ocrtriage.text.markdown.tidy import blocks_of, lost_lines, paragraph

# In ems: how far letters reach above and below the baseline.
_TALL, _SHORT, _DESCENT = 0.72, 0.52, 0.21
_ADVANCE = 0.5
_MARGIN = 72
_SAME_DIRECTION = 10
# A smaller difference in size is noise in the boxes, and would make headings of body text.
_HEADING_SIZE = 1.25
# An engine gives these scripts in reading order, which a sheet set from left to right would undo.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")


class Typeset(NamedTuple):
    blocks: list[str]
    columns: int = 1


class _Run(NamedTuple):
    text: str
    left: float
    baseline: float
    width: float
    size: float


def typeset(lines: Sequence[Line]) -> Typeset:
    if len(lines) < 2 or any(_RIGHT_TO_LEFT.search(line.text) for line in lines):
        return Typeset(_paragraphs(lines))
    angle = median_low(_signed(line.angle) for line in lines for _ in line.words)
    level = [line for line in lines if abs(_signed(line.angle - angle)) <= _SAME_DIRECTION]
    across = [line for line in lines if abs(_signed(line.angle - angle)) > _SAME_DIRECTION]
    [page] = lay_out(_sheet(_runs(level, angle)), [1], include_complexity=True)
    if page is None:
        return Typeset(_paragraphs(lines))
    lost = lost_lines((line.text for line in level), page.markdown)
    blocks = blocks_of(without_false_spaces(page.markdown)) + [paragraph(text) for text in lost]
    layout = page.complexity and page.complexity.layout
    return Typeset(blocks + _paragraphs(across), layout.column_count if layout else 1)


def _paragraphs(lines: Sequence[Line]) -> list[str]:
    return [paragraph(without_false_spaces(line.text)) for line in lines]


def _signed(degrees: float) -> float:
    return (degrees + 135) % 360 - 135


def _runs(lines: Sequence[Line], angle: float) -> list[_Run]:
    """The words, turned upright, with one size and one baseline for each line."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    sizes = [median(map(_size_of, line.words)) for line in lines]
    body = median(size for size, line in zip(sizes, lines, strict=True) for _ in line.words)
    runs = []
    for line, measured in zip(lines, sizes, strict=True):
        # The boxes of a line that has hardly a word say little about its size.
        wordy = sum(map(str.isalpha, line.text)) > 3
        size = round(measured if wordy and measured >= body * _HEADING_SIZE else min(body, measured * 1.5))
        baseline = median(w.x * sin + w.y * cos + w.height / 2 - _descent(w) * measured for w in line.words)
        runs += [
            _Run(w.text, w.x * cos - w.y * sin - w.width / 2, baseline, max(w.width, 0.1), max(size, 1))
            for w in line.words
        ]
    return runs


def _size_of(word: Word) -> float:
    ascent = _SHORT if re.fullmatch("[acegmnopqrsuvwxyz.,-]+", word.text) else _TALL
    return word.height / (ascent + _descent(word))


def _descent(word: Word) -> float:
    return _DESCENT if re.search(r"[gjpqy()\[\]]", word.text) else 0


def _sheet(runs: Sequence[_Run]) -> bytes:
    codes = {char: f"{code:04x}" for code, char in enumerate({*"".join(run.text for run in runs)}, 1)}
    left, right = min(run.left for run in runs) - _MARGIN, max(run.left + run.width for run in runs) + _MARGIN
    top, bottom = min(run.baseline for run in runs) - _MARGIN, max(run.baseline for run in runs) + _MARGIN
    shown = (
        f"BT /F {run.size} Tf {100 * run.width / (len(run.text) * _ADVANCE * run.size):.2f} Tz"
        f" {run.left - left:.2f} {bottom - run.baseline:.2f} Td"
        f" <{''.join(map(codes.__getitem__, run.text))}> Tj ET"
        for run in runs
    )
    file = BytesIO()
    with Pdf.new() as pdf:
        page = pdf.add_blank_page()
        page.MediaBox = [0, 0, round(right - left), round(bottom - top)]
        page.Resources = Dictionary(Font=Dictionary(F=_font(pdf, codes)))
        page.Contents = pdf.make_stream("\n".join(shown).encode())
        pdf.save(file)
    return file.getvalue()


def _font(pdf: Pdf, codes: dict[str, str]) -> Dictionary:
    """It has widths and meanings, and no shapes."""
    meanings = "".join(
        f"1 beginbfchar <{code}> <{char.encode('utf-16-be').hex()}> endbfchar\n"
        for char, code in codes.items()
    )
    cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange\n{meanings}endcmap"
    metrics = Dictionary(FontName=Name.Sheet, Flags=32, Ascent=790, Descent=-210, ItalicAngle=0, StemV=80)
    glyphs = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=Name.Sheet,
        DW=round(_ADVANCE * 1000),
        FontDescriptor=metrics,
    )
    return Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name.Sheet,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[glyphs],
        ToUnicode=pdf.make_stream(cmap.encode()),
    )
