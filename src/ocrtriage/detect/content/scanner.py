"""Run over a page's content once, and note its text, its images and its letter-like shapes."""

from ocrtriage.detect.content.paths import PathTracker
from ocrtriage.detect.content.placement import ImageInfo, Placement
from ocrtriage.detect.content.resources import NO_RESOURCES, FormXObject, Resources, inline_image
from ocrtriage.detect.content.state import BoundingBox, GraphicsState, Matrix
from ocrtriage.detect.content.text import TextTracker
from ocrtriage.detect.content.transcript import Transcript
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.tuning import (
    GLYPH_MAX_POINTS,
    KERNING_MAX_SUMMED,
    MAX_FORM_DEPTH,
    MAX_IMAGE_PIXELS,
    MAX_IMAGES,
    MAX_INLINE_HEADER,
    MAX_JUNK_WORDS,
    MAX_PAGE_WORK,
    MAX_SAVED_STATES,
    MAX_TILES_OVERLAPPING,
    SHAPES_ALONG_A_PAGE,
    WORK_PER_FORM,
)
from ocrtriage.pdf.geometry import Transform
from ocrtriage.pdf.lexer import Lexer


class Scanner:
    """Interprets one page's content streams, and collects its `text`, `paths` and `images`."""

    def __init__(
        self,
        to_page: Transform,
        width: float,
        height: float,
        transcript: Transcript | None = None,
    ) -> None:
        self._state = GraphicsState()
        self._state.matrix.concat(to_page)
        self._state.clip.add(0, 0)
        self._state.clip.add(width, height)
        page = BoundingBox()
        page.assign(self._state.clip)
        self.text = TextTracker(page, transcript)
        self.paths = PathTracker(max(width, height) / SHAPES_ALONG_A_PAGE)
        self.images: list[Placement] = []
        self.damaged = False
        """Something that the page draws is missing or cut short."""
        self.overrun = False
        """The page is past a limit, and was not read to its end."""
        self.images_in_text = False
        self._pattern_space = Matrix()
        self._pattern_space.assign(self._state.matrix)
        self._extent = BoundingBox()
        self._saved: list[GraphicsState] = []
        self._open_forms: list[FormXObject] = []
        self._depth = self._floor = self._junk_words = 0
        self._work_left = MAX_PAGE_WORK
        self._clip_pending = False
        self._resources = NO_RESOURCES
        self._fonts: dict[bytes, Font] = {}
        self._numbers = [0.0] * 8
        self._gap_offsets = [0] * 256
        self._gaps = [0.0] * 256
        self._kernings = [0.0] * 256
        self._count = self._gap_count = self._name_start = self._name_end = 0
        self._kerning = 0.0
        self._operands_start = self._marks_open = self._marks_outside = 0

    def run(self, data: bytes, resources: Resources) -> int:
        """Scan one content stream, and leave the graphics state as it was. Returns 0."""
        self._work_left -= len(data) + WORK_PER_FORM
        if self._work_left < 0:
            self.overrun = True
        outer_resources, outer_fonts, outer_floor = self._resources, self._fonts, self._floor
        self._resources, self._fonts = resources, resources.fonts
        self._save()
        self._floor = self._depth
        lexer = Lexer(data)
        kind = ord("w")
        in_array = False
        while kind and not self.overrun:
            if kind == ord("w"):
                self._count = self._gap_count = self._name_start = self._name_end = lexer.strings_end = 0
                self._kerning = 0.0
                self._operands_start = lexer.position
                in_array = False
            kind = lexer.read()
            if kind == ord("0"):
                if in_array:
                    self._note_kerning(lexer)
                else:
                    self._numbers[self._count & 7] = lexer.number
                    self._count += 1
            elif kind == ord("w"):
                self._operate(lexer)
            elif kind == ord("/"):
                self._name_start, self._name_end = lexer.start, lexer.position
            elif kind == ord("[") or kind == ord("]"):
                in_array = kind == ord("[")
        self.damaged = self.damaged or lexer.ended_in_string
        self._depth, self._floor = self._floor, outer_floor
        self._restore()
        self._resources, self._fonts = outer_resources, outer_fonts
        return 0

    def run_form(
        self, form: FormXObject, placement: Transform = (1, 0, 0, 1, 0, 0), tiled: bool = False
    ) -> None:
        """Scan a form XObject under `placement`. With `tiled`, it is a pattern's tile, and not clipped.

        Sets `overrun` if forms recurse or nest too deeply.
        """
        if len(self._open_forms) >= MAX_FORM_DEPTH or form in self._open_forms:
            self.overrun = True
            return
        self.damaged = self.damaged or form.damaged
        self._save()
        state, outer_space = self._state, self._pattern_space
        if tiled:
            state.matrix.assign(outer_space)
            state.pattern = None
        state.matrix.concat(placement)
        state.matrix.concat(form.matrix)
        if form.box is not None and not tiled:
            self._extent.place(state.matrix, form.box[0], form.box[1], form.box[2], form.box[3])
            state.clip.intersect(self._extent)
        self._pattern_space = Matrix()
        self._pattern_space.assign(state.matrix)
        self._open_forms.append(form)
        self.run(form.content, form.resources or self._resources)
        self._open_forms.pop()
        self._pattern_space = outer_space
        self._restore()

    def finish(self) -> None:
        """End the open text run and shape group, and set the final `damaged` and `overrun`."""
        self.text.end_run()
        self.paths.finish()
        self.damaged = self.damaged or self.text.damaged or self._junk_words > MAX_JUNK_WORDS
        if (transcript := self.text.transcript) is not None:
            self.overrun = self.overrun or transcript.overrun or transcript.table.overrun

    def _operand(self, from_end: int) -> float:
        return self._numbers[(self._count - from_end) & 7] if from_end <= self._count else 0.0

    def _name(self, lexer: Lexer) -> bytes:
        return lexer.name(self._name_start, self._name_end)

    def _note_kerning(self, lexer: Lexer) -> None:
        """Record a number in a TJ array. Small ones are summed; one that could be a space splits the text."""
        if abs(lexer.number) > KERNING_MAX_SUMMED and self._gap_count < 256:
            self._gap_offsets[self._gap_count] = lexer.strings_end
            self._gaps[self._gap_count] = lexer.number
            self._kernings[self._gap_count] = self._kerning
            self._gap_count += 1
            self._kerning = 0.0
        else:
            self._kerning += lexer.number

    def _operate(self, lexer: Lexer) -> int:
        """Execute the operator that the lexer just read. Returns 0."""
        length = lexer.position - lexer.start
        first = lexer.data[lexer.start]
        if first > 126 or first < 32:
            self._junk_words += 1
        if length == 1:
            return self._operate_one_letter(lexer, first)
        second = lexer.data[lexer.start + 1]
        state = self._state
        if length > 2:
            if length == 3 and first == ord("s") and second == ord("c"):
                state.pattern = self._name(lexer) if self._name_end else None
            elif length == 3 and lexer.data[lexer.start + 2] == ord("C"):
                self._mark(lexer, first, second)
        elif first == ord("T"):
            self._operate_text(lexer, second)
        elif second == ord("*"):
            self._operate_one_letter(lexer, first)
        elif first == ord("r") and second == ord("e"):
            x, y, width, height = self._operand(4), self._operand(3), self._operand(2), self._operand(1)
            self.paths.end_shape(state)
            self._extent.place(state.matrix, x, y, x + width, y + height)
            self.paths.extent.enclose(self._extent)
            self.paths.segments += 1
        elif first == ord("c") and second == ord("m"):
            state.matrix.prepend(
                self._operand(6), self._operand(5), self._operand(4),
                self._operand(3), self._operand(2), self._operand(1),
            )  # fmt: skip
        elif first == ord("B") and second == ord("T"):
            self.text.start(1, 0, 0, 1, 0, 0)
        elif (first == ord("r") and second == ord("g")) or (first == ord("c") and second == ord("s")):
            state.pattern = None
        elif first == ord("D") and second == ord("o"):
            self._draw(self._name(lexer))
        elif first == ord("g") and second == ord("s"):
            self._set_parameters(self._name(lexer))
        elif first == ord("B") and second == ord("I"):
            self._read_inline_image(lexer)
        return 0

    def _operate_one_letter(self, lexer: Lexer, letter: int) -> int:
        """Execute a one-letter operator, or its starred form. Returns 0."""
        state = self._state
        if letter == ord("l"):
            self._add_points(1)
        elif letter == ord("c"):
            self._add_points(3)
        elif letter == ord("m"):
            self.paths.end_shape(state)
            self.paths.add_point(state, self._operand(2), self._operand(1))
        elif letter in b"vy":
            self._add_points(2)
        elif letter in b"fFBbSsn":
            self._paint(letter in b"fFBb")
        elif letter == ord("q"):
            self._save()
        elif letter == ord("Q"):
            self._restore()
        elif letter == ord("W"):
            self._clip_pending = True
        elif letter in b"gk":
            state.pattern = None
        elif letter in b"'\"":
            if letter == ord('"'):
                state.word_spacing, state.char_spacing = self._operand(2), self._operand(1)
            self.text.next_line(0, -state.leading)
            self._show(lexer)
        return 0

    def _operate_text(self, lexer: Lexer, letter: int) -> int:
        """Execute the text operator whose name is `T` and then `letter`. Returns 0."""
        state = self._state
        last = self._operand(1)
        if letter in b"jJ":
            self._show(lexer)
        elif letter in b"dD":
            self.text.next_line(self._operand(2), last)
            if letter == ord("D"):
                state.leading = -last
        elif letter == ord("m"):
            self.text.start(
                self._operand(6), self._operand(5), self._operand(4), self._operand(3), self._operand(2), last
            )
        elif letter == ord("f"):
            name = self._name(lexer)
            font = self._fonts.get(name)
            state.font = self._resources.font(name) if font is None else font
            state.size = last
        elif letter == ord("*"):
            self.text.next_line(0, -state.leading)
        elif letter == ord("c"):
            state.char_spacing = last
        elif letter == ord("w"):
            state.word_spacing = last
        elif letter == ord("z"):
            state.stretch = last / 100
        elif letter == ord("L"):
            state.leading = last
        elif letter == ord("s"):
            state.rise = last
        elif letter == ord("r"):
            state.hidden = last == 3 or last == 7
        return 0

    def _mark(self, lexer: Lexer, first: int, second: int) -> int:
        """Follow BMC, BDC and EMC, given their first two bytes, to track /ActualText. Returns 0."""
        if first == ord("B"):
            if not self.text.replacing and second == ord("D") and self._has_actual_text(lexer):
                self.text.replacing, self._marks_outside = True, self._marks_open
            self._marks_open += 1
        elif first == ord("E") and self._marks_open:
            self._marks_open -= 1
            if self._marks_open == self._marks_outside:
                self.text.replacing = False
        return 0

    def _has_actual_text(self, lexer: Lexer) -> bool:
        operands = lexer.name(self._operands_start, lexer.start)
        if b"<<" in operands:
            return b"/ActualText" in operands
        return self._resources.has_actual_text(self._name(lexer))

    def _show(self, lexer: Lexer) -> int:
        """Pass the operator's strings to the text tracker, split at wide kerning gaps. Returns 0."""
        state = self._state
        if state.font is None:
            state.font = self._resources.font(b"")
        x, y = self.text.matrix.e, self.text.matrix.f
        start = 0
        for index in range(self._gap_count):
            self.text.show(
                state, lexer.strings, start, self._gap_offsets[index], self._kernings[index], start > 0
            )
            self.text.kern(state, self._gaps[index])
            start = self._gap_offsets[index]
        self.text.show(state, lexer.strings, start, lexer.strings_end, self._kerning, start > 0)
        if state.font.drawn_width:
            self._draw_large_glyphs(lexer, x, y)
        return 0

    def _draw_large_glyphs(self, lexer: Lexer, x: float, y: float) -> int:
        """Scan Type 3 glyphs too large for letters, since one may be a whole scan. Returns 0."""
        state, text = self._state, self.text.matrix
        font, size = state.font, state.size
        self._extent.place(state.matrix, 0, 0, text.a * size, text.b * size)
        em = self._extent.right - self._extent.left + self._extent.bottom - self._extent.top
        if font is None or em * font.drawn_width < GLYPH_MAX_POINTS:
            return 0
        a, b, c, d = text.a * size, text.b * size, text.c * size, text.d * size
        drawn, glyphs = len(self.images), self._resources.glyphs(font)
        for code in lexer.take_strings():
            if form := glyphs[code]:
                if em * glyphs.sizes.get(code, font.drawn_width) >= GLYPH_MAX_POINTS:
                    first = len(self.images)
                    self.run_form(form, (a, b, c, d, x, y))
                    if len(self.images) > first:  # the font's box can claim far more than a glyph fills
                        glyphs.sizes[code] = _longer_side(self.images[first:]) / em
                        if em * glyphs.sizes[code] < GLYPH_MAX_POINTS:
                            del self.images[first:]
                advance = 0.0 if font.widths is None else font.widths.get(code)
                x, y = x + a * advance, y + b * advance
        self.images_in_text = self.images_in_text or len(self.images) > drawn
        return 0

    def _add_points(self, count: int) -> int:
        """Add a path segment from the last `count` points among the operands. Returns 0."""
        for index in range(count):
            self.paths.add_point(self._state, self._operand(2 * index + 2), self._operand(2 * index + 1))
        self.paths.add_segment(count > 1)
        return 0

    def _paint(self, fills: bool) -> int:
        """End the current path, and apply any pattern fill and pending clip. Returns 0."""
        self.paths.end_shape(self._state)
        if fills and self._state.pattern is not None:
            self._fill_with_pattern(self._state.pattern)
        if self._clip_pending and self.paths.extent.left <= self.paths.extent.right:
            self._state.clip.intersect(self.paths.extent)
        self._clip_pending = False
        self.paths.extent.clear()
        return 0

    def _fill_with_pattern(self, name: bytes) -> None:
        """Scan a pattern's tile. It can land anywhere, so its images count as covering the whole fill."""
        tile = self._resources.pattern(name)
        if tile is None:
            return
        area, path, clip, clipping = BoundingBox(), BoundingBox(), BoundingBox(), self._clip_pending
        path.assign(self.paths.extent)
        clip.assign(self._state.clip)
        area.assign(path)
        area.intersect(clip)
        if area.is_empty():
            return
        if tile.box is not None and tile.tile_step() * MAX_TILES_OVERLAPPING < abs(tile.box[2] - tile.box[0]):
            self.overrun = True
        first = len(self.images)
        self.paths.extent.clear()
        self._clip_pending = False
        self._state.clip.add(-1e9, -1e9)
        self._state.clip.add(1e9, 1e9)
        self._run_unextracted(tile, True)
        self.images[first:] = [Placement(placed.image, area.box(), None) for placed in self.images[first:]]
        self._state.clip.assign(clip)
        self.paths.extent.assign(path)
        self._clip_pending = clipping

    def _run_unextracted(self, form: FormXObject, tiled: bool) -> None:
        """Scan a pattern's tile or a mask, whose text PDFium draws but does not extract."""
        replacing, self.text.replacing = self.text.replacing, True
        self.run_form(form, tiled=tiled)
        self.text.replacing = replacing

    def _set_parameters(self, name: bytes) -> None:
        """Execute `gs`: set the named ExtGState's font, and scan its soft mask."""
        font, size, mask = self._resources.parameters(name)
        if font is not None:
            self._state.font, self._state.size = font, size
        if mask is not None and mask not in self._open_forms:
            first = len(self.images)  # a picture can be shown through a soft mask alone
            self._run_unextracted(mask, False)
            self.images[first:] = [
                Placement(placed.image, placed.box, None) for placed in self.images[first:]
            ]

    def _draw(self, name: bytes) -> int:
        """Execute `Do`: record an image or scan a form. A missing one sets `damaged`. Returns 0."""
        xobject = self._resources.xobjects.get(name) or self._resources.xobject(name)
        if isinstance(xobject, ImageInfo):
            self._add_image(xobject)
        elif xobject is None:
            self.damaged = True
        else:
            self.run_form(xobject)
        return 0

    def _read_inline_image(self, lexer: Lexer) -> int:
        """Record an inline image, and move the lexer past its data. Returns 0."""
        start = lexer.position
        while (kind := lexer.read()) and not (kind == ord("w") and lexer.word() == b"ID"):
            pass
        lexer.start = start
        width, height, least = inline_image(lexer.word()[:MAX_INLINE_HEADER])
        lexer.skip_image_data(least)
        return self._add_image(ImageInfo(hash(lexer.word()), width, height, None))

    def _add_image(self, image: ImageInfo) -> int:
        """Record an image unless it is clipped away. Past a limit, set `overrun`. Returns 0."""
        self._extent.place(self._state.matrix, 0, 0, 1, 1)
        self._extent.intersect(self._state.clip)
        if len(self.images) >= MAX_IMAGES or float(image.width) * image.height > MAX_IMAGE_PIXELS:
            self.overrun = True
        elif not self._extent.is_empty():
            self.images.append(Placement(image, self._extent.box(), self._state.matrix.values()))
        return 0

    def _save(self) -> int:
        """Push the graphics state, as `q` does. Returns 0."""
        if self._depth < MAX_SAVED_STATES:
            if self._depth == len(self._saved):
                self._saved.append(GraphicsState())
            saved: GraphicsState = self._saved[self._depth]
            saved.assign(self._state)
        self._depth += 1
        return 0

    def _restore(self) -> int:
        """Pop the graphics state, as `Q` does, but never past the current stream's start. Returns 0."""
        if self._depth > self._floor:
            self._depth -= 1
            if self._depth < MAX_SAVED_STATES:
                self._state.assign(self._saved[self._depth])
        return 0


def _longer_side(images: list[Placement]) -> float:
    """The longer side of the box around the images."""
    lefts, tops, rights, bottoms = zip(*[placed.box for placed in images], strict=True)
    return float(max(max(rights) - min(lefts), max(bottoms) - min(tops)))
