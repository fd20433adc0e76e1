"""L3 for doubtful fonts: compare a few rendered lines with the text that they extract as."""

import math
from collections.abc import Hashable, Iterator

from ocrtriage.detect import tuning
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.fonts.doubts import ANY_FONT, Doubt, SuspectFont
from ocrtriage.detect.pixels.font_findings import (
    FontFinding,
    finding_from_ocr,
    finding_without_ocr,
    is_mostly_lost,
)
from ocrtriage.detect.pixels.line_ocr import LineOcrFor, LineWord
from ocrtriage.detect.pixels.raster import LineBox, PageRaster
from ocrtriage.model.evidence import FontCheck

# Characters on one baseline that make a line.
_LINE_CHARS = {
    FontFinding.GARBLED: tuning.GARBLED_LINE_MIN_CHARS,
    FontFinding.ILLEGIBLE: tuning.ILLEGIBLE_LINE_MIN_CHARS,
}


class FontChecker:
    """Each font is classified once a file."""

    def __init__(self, line_ocr: LineOcrFor) -> None:
        self._line_ocr = line_ocr
        self._findings: dict[Hashable, FontFinding] = {}

    def check(self, raster: PageRaster, enough: int) -> FontCheck:
        """Stops at `enough` garbled characters."""
        check = FontCheck()
        budget = tuning.FONTS_A_PAGE
        for suspect in sorted(raster.analysis.suspects, key=lambda suspect: (-suspect.doubt, -suspect.chars)):
            if check.garbled_chars >= enough:
                break
            key = suspect._replace(chars=raster.analysis.number if suspect.font == ANY_FONT else 0)
            if key not in self._findings and budget:
                budget -= 1
                if found := self._examine(raster, suspect):
                    self._findings[key] = found
                elif not _is_main_text(suspect, raster):
                    continue
            finding = self._findings.get(key, FontFinding.UNSETTLED)
            if finding in _LINE_CHARS:
                check.garbled_chars += _chars_in_lines(suspect, raster, _LINE_CHARS[finding])
            elif finding is FontFinding.UNSETTLED and suspect.doubt is not Doubt.UNPROVEN:
                check.unsettled_chars += suspect.chars
        return check

    def _examine(self, raster: PageRaster, suspect: SuspectFont) -> FontFinding | None:
        """None if the font writes no line on this page."""
        line_ocr = self._line_ocr(raster.canvas.text())
        if line_ocr is None and suspect.doubt is not Doubt.LOST:
            return FontFinding.UNSETTLED
        read: list[LineWord] = []
        extracted = ""
        finding = None
        for line in _lines_of(suspect, raster):
            extracted += raster.canvas.text(_band(line)) + " "
            if _is_main_text(suspect, raster) and is_mostly_lost(extracted):
                return FontFinding.ILLEGIBLE
            if line_ocr is None:
                finding = finding_without_ocr(extracted)
                continue
            read += line_ocr.read(raster.draw_line(line))
            finding, sure = finding_from_ocr(read, extracted, suspect.doubt, line_ocr.languages)
            if sure:
                break
        return finding


def _is_main_text(suspect: SuspectFont, raster: PageRaster) -> bool:
    return suspect.chars * 2 > raster.analysis.evidence.chars


def _chars_in_lines(suspect: SuspectFont, raster: PageRaster, least: int) -> int:
    if _is_main_text(suspect, raster):
        return suspect.chars
    return sum(span.chars for span in raster.spans if span.font.key == suspect.font and _is_line(span, least))


def _lines_of(suspect: SuspectFont, raster: PageRaster) -> Iterator[LineBox]:
    """The font's most varied lines; those that lose characters first."""
    if suspect.font == ANY_FONT:
        spans = raster.locate_text(across_fonts=True)
    else:
        spans = [span for span in raster.spans if span.font.key == suspect.font]
    least = tuning.MAIN_FONT_MIN_CHARS if _is_main_text(suspect, raster) else _LINE_CHARS[FontFinding.GARBLED]
    spans = [span for span in spans if _is_line(span, least)]
    losses = tuning.LOSSES_TO_PREFER_A_LINE if suspect.doubt is Doubt.LOST else 0
    spans.sort(key=lambda span: (-min(span.lost, losses), -span.codes_seen.bit_count(), -span.chars))
    for span in spans[: tuning.LINES_A_FONT]:
        lift = 0 if span.font.vertical else tuning.FONT_LINE_LIFT * span.size / _length(span)
        dx, dy = lift * (span.y1 - span.y0), -lift * (span.x1 - span.x0)
        height = tuning.FONT_LINE_HEIGHT * span.size
        yield LineBox(span.x0 + dx, span.y0 + dy, span.x1 + dx, span.y1 + dy, height).shortened()


def _is_line(span: Span, least: int) -> bool:
    varied = span.codes_seen.bit_count() >= min(least, tuning.FONT_LINE_MIN_CODES)
    return varied and span.chars >= least and not span.hidden and _length(span) > span.size > 0


def _length(span: Span) -> float:
    return math.hypot(span.x1 - span.x0, span.y1 - span.y0)


def _band(line: LineBox) -> tuple[float, float, float, float]:
    """A box that touches the line's characters, and not those above and below."""
    reach = tuning.EXTRACTION_REACH * line.height
    across, down = (0, reach) if abs(line.x1 - line.x0) > abs(line.y1 - line.y0) else (reach, 0)
    left, right = sorted((line.x0, line.x1))
    top, bottom = sorted((line.y0, line.y1))
    return left - across, top - down, right + across, bottom + down
