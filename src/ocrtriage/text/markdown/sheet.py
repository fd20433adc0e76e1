"""Words set as real text on a sheet in memory, so that LiteParse can lay out what it did not extract."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from liteparse import ParsedPage
from pikepdf import Dictionary, Name, Pdf

from ocrtriage.text.markdown.layout import lay_out

# These scripts come in reading order, which a sheet set from left to right would undo.
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
_ADVANCE = 0.5
_MARGIN = 72


class Run(NamedTuple):
    """In points, with `baseline` growing downwards."""

    text: str
    left: float
    baseline: float
    width: float
    size: float


def lay_out_runs(runs: Sequence[Run]) -> ParsedPage | None:
    [page] = lay_out(_sheet(runs), [1], include_complexity=True)
    return page


def _sheet(runs: Sequence[Run]) -> bytes:
    codes = {char: f"{code:04x}" for code, char in enumerate({*"".join(run.text for run in runs)}, 1)}
    left, right = min(run.left for run in runs) - _MARGIN, max(run.left + run.width for run in runs) + _MARGIN
    top, bottom = min(run.baseline for run in runs) - _MARGIN, max(run.baseline for run in runs) + _MARGIN
    shown = (
        f"BT /F {run.size:.1f} Tf {100 * run.width / (len(run.text) * _ADVANCE * run.size):.2f} Tz"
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
