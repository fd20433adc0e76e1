"""Follow the text that a page shows.

Compiled without bounds checks: `_note_place` makes room before it writes.
"""

from array import array

from ocrtriage.detect.content.state import BoundingBox, GraphicsState, Matrix
from ocrtriage.detect.content.transcript import Transcript
from ocrtriage.detect.fonts.char_stats import CharStats
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.reader import measure
from ocrtriage.detect.tuning import (
    BLANK_MAX_WIDTH,
    GUESSED_GLYPH_WIDTH,
    MAX_PAGE_CHARS,
    PAGE_EDGE_POINTS,
    RUNNING_CHARS,
    SPAN_MAX_BACKSTEP,
    SPAN_MAX_GAP,
    SPAN_MAX_RISE,
    UNFORESEEN_CHARS,
)


class Span:
    """A stretch of text on one baseline, in page points. `font` is its first."""

    def __init__(self, font: Font, x: float, y: float, size: float, hidden: bool) -> None:
        self.font = font
        self.x0 = self.x1 = x
        self.y0 = self.y1 = y
        self.size = size
        self.hidden = hidden
        self.chars = 0
        self.start = 0
        """In the page's transcript."""
        self.unforeseen = False


class TextTracker:
    """Follows the text operators, and keeps character statistics for each font.

    With a transcript it reads the fonts' widths, and locates the text. Without, it guesses the widths.
    """

    def __init__(self, page: BoundingBox, transcript: Transcript | None) -> None:
        self.transcript = transcript
        self.matrix, self.line = Matrix(), Matrix()
        self.total = CharStats()
        self.fonts: dict[Font, CharStats] = {}
        """Each font's running text."""
        self.scattered = CharStats()
        """Visible text in runs too short to count for one font."""
        self.spans: list[Span] = []
        self._place_store = array("f")
        self._placed = self._capacity = 0
        self.replacing = False
        """What is shown now has an /ActualText, or is in a pattern or a mask."""
        self.unforeseen = 0
        """Characters of which only PDFium can tell what it will give."""
        self.hidden = CharStats()
        """Text in an invisible render mode. It is in neither `fonts` nor `scattered`."""
        self.damaged = False
        self._page, self._extent = page, BoundingBox()
        self._font: Font | None = None
        self._run = CharStats()
        self._run_is_hidden = False

    def places(self) -> "array[float]":
        """For each character of the transcript, the x and y at which its glyph starts, and then ends."""
        return self._place_store[: 4 * self._placed]

    def is_unforeseen(self) -> bool:
        """Whether PDFium's text may differ from the transcript by more than a word or two."""
        return self.transcript is None or self.unforeseen + self.transcript.right_to_left >= UNFORESEEN_CHARS

    def start(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        self.line.set(a, b, c, d, e, f)
        self.matrix.assign(self.line)

    def next_line(self, x: float, y: float) -> None:
        self.line.move(x, y)
        self.matrix.assign(self.line)

    def kern(self, state: GraphicsState, thousandths: float) -> None:
        """Move the text position by a TJ adjustment."""
        distance = -thousandths / 1000 * state.size
        if state.font is not None and state.font.vertical:
            self.matrix.move(0, distance)
        else:
            self.matrix.move(distance * state.stretch, 0)

    def show(
        self, state: GraphicsState, codes: bytearray, start: int, end: int, kerning: float, joined: bool
    ) -> int:
        """Count and transcribe `codes[start:end]`, and advance past them and `kerning`. Returns 0.

        `joined` says that the same operator has shown something already.
        """
        font, transcript = state.font, self.transcript
        if font is None or start == end:
            self.kern(state, kerning)
            return 0
        if font is not self._font or state.hidden != self._run_is_hidden:
            self.end_run()
            self._font, self._run_is_hidden = font, state.hidden
            self.damaged = self.damaged or font.damaged
            if font.widths is None and transcript is not None:
                measure(font)
        on_page = self._on_page(state, (end - start) * state.size)
        chars = self._run.chars
        glyphs = spaces = first = 0
        widths = 0.0
        x0, y0 = self.matrix.x(0, state.rise), self.matrix.y(0, state.rise)
        written = on_page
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
            width = (
                GUESSED_GLYPH_WIDTH if transcript is None or font.widths is None else font.widths.get(code)
            )
            widths += width
            point = font.point(code)
            if transcript is not None and width > BLANK_MAX_WIDTH and _is_zero_width(point):
                point = 0xFFFD  # a letter is drawn, and nothing stands for it
            kind = self._run.add(point, code) if on_page else 0
            if written and transcript is not None:
                if glyphs == 1:
                    x, y = state.matrix.x(x0, y0), state.matrix.y(x0, y0)
                    advance = 1.0 if font.vertical else width
                    written = transcript.begin(font, code, advance, x, y, joined) or at < end
                    first = transcript.length
                elif (
                    glyphs == 2
                    and at == end
                    and not joined
                    and state.char_spacing >= state.size * transcript.least_space(font, width) > 0
                ):
                    transcript.add_space()
                if written:
                    transcript.add(font, code, kind, 1.0 if font.vertical else width, state.hidden)
                    spacing = (glyphs - 1) * state.char_spacing + spaces * state.word_spacing
                    before = glyphs - 1 if font.vertical else widths - width
                    self._note_place(state, transcript.length, before, width, spacing)
        chars = self._run.chars - chars
        if self.replacing or not font.predictable:
            self.unforeseen += chars
        spacing = glyphs * state.char_spacing + spaces * state.word_spacing
        if font.vertical:
            self.matrix.move(0, spacing - glyphs * state.size)
        else:
            self.matrix.move((widths * state.size + spacing) * state.stretch, 0)
        self.kern(state, kerning)
        if on_page and transcript is not None:
            self._note_end(state, transcript, font.vertical)
        if chars and transcript is not None and len(self.spans) < MAX_PAGE_CHARS:
            em = widths / GUESSED_GLYPH_WIDTH / glyphs if font.sized_by_widths else 1.0
            if font.sized_by_widths and font.widths is not None:  # some put a narrow blank after each letter
                em = max(em, min(font.widths.widest, 2 * em))
            span = self._add_span(state, font, x0, y0, em, chars)
            if span.chars == chars:
                span.start = first
            span.unforeseen = span.unforeseen or self.replacing or not font.predictable
        return 0

    def _note_place(
        self, state: GraphicsState, length: int, before: float, width: float, spacing: float
    ) -> int:
        """Store a glyph's start and end for the new characters of the transcript, up to `length`.

        `before` (in ems) and `spacing` are the glyph's offset in its string. Returns 0.
        """
        if length > self._capacity:
            more = max(length, 1024)
            self._place_store = self._place_store + array("f", [0]) * (4 * more)
            self._places, self._capacity = self._place_store, self._capacity + more
        vertical = state.font is not None and state.font.vertical
        for corner in range(2):
            ems = before + corner * (1.0 if vertical else width)
            across = 0.0 if vertical else (ems * state.size + spacing) * state.stretch
            up = spacing - ems * state.size if vertical else state.rise
            x, y = self.matrix.x(across, up), self.matrix.y(across, up)
            for at in range(self._placed, length):
                self._places[4 * at + 2 * corner] = state.matrix.x(x, y)
                self._places[4 * at + 2 * corner + 1] = state.matrix.y(x, y)
        self._placed = max(self._placed, length)
        return 0

    def _note_end(self, state: GraphicsState, transcript: Transcript, vertical: bool) -> None:
        """Tell the transcript where on the page the string just shown ends, and which way it runs."""
        text, page = self.matrix, state.matrix
        back = 0 if vertical else -state.char_spacing * state.stretch
        x, y = text.x(back, state.rise), text.y(back, state.rise)
        em = -state.size if vertical else state.size * state.stretch
        em_x, em_y = em * (text.c if vertical else text.a), em * (text.d if vertical else text.b)
        transcript.end(
            page.x(x, y), page.y(x, y), em_x * page.a + em_y * page.c, em_x * page.b + em_y * page.d
        )

    def _on_page(self, state: GraphicsState, reach: float) -> bool:
        """Whether a string that starts here, and is at most `reach` long, can touch the page."""
        self._extent.clear()
        for step in range(2):
            x, y = self.matrix.e + step * reach * self.matrix.a, self.matrix.f + step * reach * self.matrix.b
            self._extent.add(state.matrix.x(x, y), state.matrix.y(x, y))
            if self._extent.meets(self._page, PAGE_EDGE_POINTS):
                return True
        return False

    def _add_span(
        self, state: GraphicsState, font: Font, x0: float, y0: float, em: float, chars: int
    ) -> Span:
        """Add the string just shown from (x0, y0) to the last span or a new one, and return that span."""
        page = state.matrix
        x1, y1 = self.matrix.x(0, state.rise), self.matrix.y(0, state.rise)
        x0, y0, x1, y1 = page.x(x0, y0), page.y(x0, y0), page.x(x1, y1), page.y(x1, y1)
        up_x = self.matrix.c * page.a + self.matrix.d * page.c
        up_y = self.matrix.c * page.b + self.matrix.d * page.d
        size = abs(state.size * em) * _length(up_x, up_y)
        span = self.spans[-1] if self.spans else None
        if span is None or span.hidden != state.hidden or not _continues(span, x0, y0, size):
            span = Span(font, x0, y0, size, state.hidden)
            self.spans.append(span)
        span.x1, span.y1 = x1, y1
        span.size += (size - span.size) * chars / (span.chars + chars)
        span.chars += chars
        return span

    def end_run(self) -> int:
        """Merge the current run of text in one font into the page's statistics. Returns 0."""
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


def _is_zero_width(point: int) -> bool:
    return 0x200B <= point <= 0x200F or point == 0x2060 or point == 0xFEFF


def _length(x: float, y: float) -> float:
    length: float = (x * x + y * y) ** 0.5 if y else abs(x)
    return length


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
