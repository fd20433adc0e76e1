"""Follow the text that a page shows."""

from collections.abc import Callable
from typing import cast

from ocrtriage.detect.content.state import BoundingBox, GraphicsState, Matrix
from ocrtriage.detect.fonts.char_stats import CharStats
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.tuning import (
    GUESSED_GLYPH_WIDTH,
    PAGE_EDGE_POINTS,
    RUNNING_CHARS,
    SPAN_MAX_BACKSTEP,
    SPAN_MAX_GAP,
    SPAN_MAX_RISE,
)


class Span:
    """A stretch of one font on one baseline, in page points."""

    def __init__(self, font: Font, x: float, y: float, size: float, hidden: bool) -> None:
        self.font = font
        self.x0 = self.x1 = x
        self.y0 = self.y1 = y
        self.size = size
        self.hidden = hidden
        self.chars = self.lost = 0
        self.codes_seen = 0
        """A bit for each code, modulo 64."""


class TextTracker:
    """With `measure`, which loads a font's widths, it also locates the text. Without, widths are guessed."""

    def __init__(self, page: BoundingBox, measure: Callable[[Font], None] | None) -> None:
        self.matrix, self.line = Matrix(), Matrix()
        self.total = CharStats()
        self.fonts: dict[Font, CharStats] = {}
        """Each font's running text."""
        self.scattered = CharStats()
        """The rest."""
        self.spans: list[Span] = []
        self.spans_cross_fonts = False
        self.hidden = CharStats()
        """Text in an invisible render mode, which is in neither."""
        self.damaged = False
        self._page, self._extent = page, BoundingBox()
        self._measure = measure
        self._font: Font | None = None
        self._run = CharStats()
        self._run_is_hidden = False

    def start(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        self.line.set(a, b, c, d, e, f)
        self.matrix.assign(self.line)

    def next_line(self, x: float, y: float) -> None:
        self.line.move(x, y)
        self.matrix.assign(self.line)

    def kern(self, state: GraphicsState, thousandths: float) -> None:
        distance = -thousandths / 1000 * state.size
        if state.font is not None and state.font.vertical:
            self.matrix.move(0, distance)
        else:
            self.matrix.move(distance * state.stretch, 0)

    def show(self, state: GraphicsState, codes: bytearray, start: int, end: int, kerning: float) -> int:
        font = state.font
        if font is None or start == end:
            self.kern(state, kerning)
            return 0
        if font is not self._font or state.hidden != self._run_is_hidden:
            self.end_run()
            self._font, self._run_is_hidden = font, state.hidden
            self.damaged = self.damaged or font.damaged
            if font.widths is None and self._measure is not None:
                self._measure(font)
        on_page = self._on_page(state, (end - start) * state.size)
        chars, lost = self._run.chars, self._run.lost
        glyphs = spaces = codes_seen = 0
        one = 1
        widths, measured = 0.0, self._measure is not None
        at, lengths = start, font.code_lengths
        while at < end:
            code = codes[at]
            stop = min(at + lengths[code], end)
            at += 1
            if code == ord(" ") and at == stop:
                spaces += 1
            while at < stop:
                code = (code << 8 | codes[at]) & 0xFFFF
                at += 1
            glyphs += 1
            codes_seen |= one << (code & 63)
            if on_page:
                self._run.add(font.point(code), code)
            widths += font.widths.get(code) if measured and font.widths is not None else GUESSED_GLYPH_WIDTH
        chars, lost = self._run.chars - chars, self._run.lost - lost
        x0, y0 = self.matrix.x(0, state.rise), self.matrix.y(0, state.rise)
        spacing = glyphs * state.char_spacing + spaces * state.word_spacing
        if font.vertical:
            self.matrix.move(0, spacing - glyphs * state.size)
        else:
            self.matrix.move((widths * state.size + spacing) * state.stretch, 0)
        self.kern(state, kerning)
        if self._measure is not None and chars:
            em = widths / GUESSED_GLYPH_WIDTH / glyphs if font.sized_by_widths else 1.0
            span = self._add_span(state, x0, y0, em, chars)
            span.lost += lost
            span.codes_seen |= codes_seen
        return 0

    def _on_page(self, state: GraphicsState, reach: float) -> bool:
        """Whether a string that starts here, and is at most `reach` long, can touch the page."""
        self._extent.clear()
        for step in range(2):
            x, y = self.matrix.x(step * reach, 0), self.matrix.y(step * reach, 0)
            self._extent.add(state.matrix.x(x, y), state.matrix.y(x, y))
        return self._extent.meets(self._page, PAGE_EDGE_POINTS)

    def _add_span(self, state: GraphicsState, x0: float, y0: float, em: float, chars: int) -> Span:
        page = state.matrix
        x1, y1 = self.matrix.x(0, state.rise), self.matrix.y(0, state.rise)
        x0, y0, x1, y1 = page.x(x0, y0), page.y(x0, y0), page.x(x1, y1), page.y(x1, y1)
        up_x = self.matrix.c * page.a + self.matrix.d * page.c
        up_y = self.matrix.c * page.b + self.matrix.d * page.d
        size = abs(state.size * em) * _length(up_x, up_y)
        span = self.spans[-1] if self.spans else None
        if (
            span is None
            or not _continues(span, x0, y0, size)
            or not (span.font is self._font or self.spans_cross_fonts)
        ):
            span = Span(cast("Font", self._font), x0, y0, size, state.hidden)
            self.spans.append(span)
        span.x1, span.y1 = x1, y1
        span.size += (size - span.size) * chars / (span.chars + chars)
        span.chars += chars
        return span

    def end_run(self) -> int:
        self.total.merge(self._run)
        if self._run_is_hidden:
            self.hidden.merge(self._run)
        elif self._run.chars >= RUNNING_CHARS and self._font is not None:
            stats = self.fonts.get(self._font)
            if stats is None:
                stats = self.fonts[self._font] = CharStats()
            stats.merge(self._run)
        else:
            self.scattered.merge(self._run)
        self._run.clear()
        return 0


def _length(x: float, y: float) -> float:
    return float((x * x + y * y) ** 0.5)


def _continues(span: Span, x: float, y: float, size: float) -> bool:
    """Whether text that starts at this point carries on the span's line."""
    run_x, run_y, step_x, step_y = span.x1 - span.x0, span.y1 - span.y0, x - span.x1, y - span.y1
    length = _length(run_x, run_y)
    if length == 0:
        return _length(step_x, step_y) < size
    along = (step_x * run_x + step_y * run_y) / length
    across = (step_x * run_y - step_y * run_x) / length
    size = max(size, span.size)
    return -SPAN_MAX_BACKSTEP * size < along < SPAN_MAX_GAP * size and abs(across) < SPAN_MAX_RISE * size
