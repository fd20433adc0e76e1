"""L3 for doubtful fonts: compare a few rendered lines with the text that they extract as."""

import math
from collections.abc import Callable, Hashable, Iterator

from ocrtriage.detect import tuning
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.doubts import ANY_FONT, Doubt, Suspect
from ocrtriage.detect.font_findings import Finding, is_mostly_lost, judge_reading, judge_without_probe
from ocrtriage.detect.probe import Probe, Word
from ocrtriage.detect.sight import Line, Sight
from ocrtriage.evidence import FontCheck

# Characters on one baseline that make a line.
_LINE_CHARS = {
    Finding.GARBLED: tuning.GARBLED_LINE_MIN_CHARS,
    Finding.ILLEGIBLE: tuning.ILLEGIBLE_LINE_MIN_CHARS,
}


class FontChecker:
    """Each font is judged once a file."""

    def __init__(self, probe: Callable[[], Probe | None]) -> None:
        self._probe = probe
        self._findings: dict[Hashable, Finding] = {}

    def check(self, sight: Sight, enough: int) -> FontCheck:
        """Stops at `enough` garbled characters."""
        check = FontCheck()
        budget = tuning.FONTS_A_PAGE
        for suspect in sorted(sight.survey.suspects, key=lambda suspect: (-suspect.doubt, -suspect.chars)):
            if check.garbled_chars >= enough:
                break
            key = suspect._replace(chars=sight.survey.number if suspect.font == ANY_FONT else 0)
            if key not in self._findings and budget:
                budget -= 1
                if found := self._examine(sight, suspect):
                    self._findings[key] = found
                elif not _is_main_text(suspect, sight):
                    continue
            finding = self._findings.get(key, Finding.UNSETTLED)
            if finding in _LINE_CHARS:
                check.garbled_chars += _chars_in_lines(suspect, sight, _LINE_CHARS[finding])
            elif finding is Finding.UNSETTLED and suspect.doubt is not Doubt.UNPROVEN:
                check.unsettled_chars += suspect.chars
        return check

    def _examine(self, sight: Sight, suspect: Suspect) -> Finding | None:
        """None if the font writes no line on this page."""
        probe = self._probe()
        if probe is None and suspect.doubt is not Doubt.LOST:
            return Finding.UNSETTLED
        read: list[Word] = []
        extracted = ""
        finding = None
        for line in _lines_of(suspect, sight):
            extracted += sight.canvas.text(_band(line)) + " "
            if _is_main_text(suspect, sight) and is_mostly_lost(extracted):
                return Finding.ILLEGIBLE
            if probe is None:
                finding = judge_without_probe(extracted)
                continue
            read += probe.read(sight.draw_line(line))
            finding, sure = judge_reading(read, extracted, suspect.doubt, probe.languages)
            if sure:
                break
        return finding


def _is_main_text(suspect: Suspect, sight: Sight) -> bool:
    return suspect.chars * 2 > sight.survey.evidence.chars


def _chars_in_lines(suspect: Suspect, sight: Sight, least: int) -> int:
    if _is_main_text(suspect, sight):
        return suspect.chars
    return sum(span.chars for span in sight.spans if span.font.key == suspect.font and _is_line(span, least))


def _lines_of(suspect: Suspect, sight: Sight) -> Iterator[Line]:
    """The font's most varied lines; those that lose characters first."""
    if suspect.font == ANY_FONT:
        spans = sight.locate_text(across_fonts=True)
    else:
        spans = [span for span in sight.spans if span.font.key == suspect.font]
    least = tuning.MAIN_FONT_MIN_CHARS if _is_main_text(suspect, sight) else _LINE_CHARS[Finding.GARBLED]
    spans = [span for span in spans if _is_line(span, least)]
    losses = tuning.LOSSES_TO_PREFER_A_LINE if suspect.doubt is Doubt.LOST else 0
    spans.sort(key=lambda span: (-min(span.lost, losses), -span.codes_seen.bit_count(), -span.chars))
    for span in spans[: tuning.LINES_A_FONT]:
        lift = 0 if span.font.vertical else tuning.FONT_LINE_LIFT * span.size / _length(span)
        dx, dy = lift * (span.y1 - span.y0), -lift * (span.x1 - span.x0)
        height = tuning.FONT_LINE_HEIGHT * span.size
        yield Line(span.x0 + dx, span.y0 + dy, span.x1 + dx, span.y1 + dy, height).shortened()


def _is_line(span: Span, least: int) -> bool:
    varied = span.codes_seen.bit_count() >= min(least, tuning.FONT_LINE_MIN_CODES)
    return varied and span.chars >= least and not span.hidden and _length(span) > span.size > 0


def _length(span: Span) -> float:
    return math.hypot(span.x1 - span.x0, span.y1 - span.y0)


def _band(line: Line) -> tuple[float, float, float, float]:
    """A box that touches the line's characters, and not those above and below."""
    reach = tuning.EXTRACTION_REACH * line.height
    across, down = (0, reach) if abs(line.x1 - line.x0) > abs(line.y1 - line.y0) else (reach, 0)
    left, right = sorted((line.x0, line.x1))
    top, bottom = sorted((line.y0, line.y1))
    return left - across, top - down, right + across, bottom + down
