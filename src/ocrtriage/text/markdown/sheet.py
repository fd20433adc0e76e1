"""Words set as real text on a sheet in memory, so that LiteParse can lay out what it did not extract."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from liteparse import ParsedPage
from pikepdf import Dictionary, Pdf

from ocrtriage.pdf.glyphless import ADVANCE, GlyphlessFont
from ocrtriage.text.markdown.layout import lay_out

# These scripts come in reading order, which a sheet set from left to right would undo.
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
_MARGIN = 72


class TextRun(NamedTuple):
    """In points, with `baseline` growing downwards."""

    text: str
    left: float
    baseline: float
    width: float
    size: float


def lay_out_runs(runs: Sequence[TextRun]) -> ParsedPage | None:
    [page] = lay_out(_sheet(runs), [1], include_complexity=True)
    return page


def _sheet(runs: Sequence[TextRun]) -> bytes:
    font = GlyphlessFont()
    # LiteParse drops a lone letter of most scripts, as it would a bullet.
    runs = [run._replace(text=run.text + " " * (len(run.text) == 1 and run.text.isalpha())) for run in runs]
    left, right = min(run.left for run in runs) - _MARGIN, max(run.left + run.width for run in runs) + _MARGIN
    top, bottom = min(run.baseline for run in runs) - _MARGIN, max(run.baseline for run in runs) + _MARGIN
    shown = "\n".join(
        f"BT /F {run.size:.1f} Tf {100 * run.width / (len(run.text) * ADVANCE * run.size):.2f} Tz"
        f" {run.left - left:.2f} {bottom - run.baseline:.2f} Td"
        f" {font.encode(run.text)} Tj ET"
        for run in runs
    )
    file = BytesIO()
    with Pdf.new() as pdf:
        page = pdf.add_blank_page()
        page.MediaBox = [0, 0, round(right - left), round(bottom - top)]
        page.Resources = Dictionary(Font=Dictionary(F=font.font(pdf, embedded=False)))
        page.Contents = pdf.make_stream(shown.encode())
        pdf.save(file)
    return file.getvalue()
