"""What layout needs of a page: its native words with their boxes and fonts, its rules and its links.

Compiled without bounds checks: only boxes, matches and lists that were found not to be empty are indexed.
"""

import ctypes
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise, repeat

import pypdfium2 as pdfium
from msgspec.structs import replace
from pypdfium2 import raw

from ocrtriage.model.evidence import around
from ocrtriage.model.layout import UNSPACED, Box, PageContent, PlacedWord, Word
from ocrtriage.model.results import TextSource
from ocrtriage.pdf import pdfium_calls as calls
from ocrtriage.pdf.annotations import annotation_page, drawn_values
from ocrtriage.pdf.geometry import Transform, apply
from ocrtriage.pdf.page_drawing import Drawing

# PDFium marks a hyphen at the end of a line, and joins the lines. A dot leader ends a word too.
_WORD = re.compile(r"[^\s\x02\ufffe]*?\.{4,}(?=[^\s.])|[^\s\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_PLAIN_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_TIDY = str.maketrans({"\x02": "-", "\ufffe": "-", "\0": ""})
_BOLD = re.compile("bold|black|heavy|demi|-medi$|-medi[^u]|cmbx|sfbx|[-.+]bd?$", re.I)
_ITALIC = re.compile("ital|oblique|cmti|sfti|-it$", re.I)
_OWN = TextSource.OWN  # an enum's members are slow to look up
_IDEOGRAPH = re.compile(f"[{UNSPACED}]")
_IDEOGRAPHS = re.compile(f"[{UNSPACED}]{{2}}")


def read_content(
    page: pdfium.PdfPage, number: int, text: pdfium.PdfTextPage | None, *, markup: bool, marked: bool
) -> PageContent:
    """Read a shown page. Without its `text`, only its size and its rules.

    The words are those of `native_text`, and `markup` adds those of stamps and notes. `marked` says that the
    page is of a file from `with_layers_marked`.
    """
    (width, height), shown = page.get_size(), to_shown(page)
    drawing = Drawing(page, shown, marked)
    words = _WordReader(page, text, drawing.switched_off).words() if text else []
    if text and raw.FPDFPage_GetAnnotCount(page):
        words = _linked(words, page, shown) + _of_annotations(page, number, markup, shown)
    return PageContent(round(width, 1), round(height, 1), words, drawing.rules)


def to_shown(page: pdfium.PdfPage) -> Transform:
    """The matrix from the page's own coordinates to points from its top left corner, as it is shown."""
    left, bottom, right, top = page.get_bbox()
    turns: dict[int, Transform] = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return turns[page.get_rotation()]


def shown_box(shown: Transform, left: float, bottom: float, right: float, top: float) -> Box:
    (x0, y0), (x1, y1) = apply(shown, left, top), apply(shown, right, bottom)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def links_on(page: pdfium.PdfPage, shown: Transform) -> Iterator[tuple[Box, str]]:
    """Yield the box and URI of each of the page's URI links. `shown` is from `to_shown`."""
    place, link, rect = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, place, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) if action else 0
        if size > 1 and raw.FPDFLink_GetAnnotRect(link, rect):
            raw.FPDFAction_GetURIPath(page.pdf, action, uri := ctypes.create_string_buffer(size), size)
            box = shown_box(shown, rect.left, rect.bottom, rect.right, rect.top)
            yield box, uri.value.decode(errors="replace")


def _linked(words: list[PlacedWord], page: pdfium.PdfPage, shown: Transform) -> list[PlacedWord]:
    """Set the `link` of each word whose centre lies in a link's box, in place, and return the words."""

    def middle(placed: PlacedWord) -> float:
        return (placed.word.box[1] + placed.word.box[3]) / 2

    links = list(links_on(page, shown))
    rows = sorted(words, key=middle) if links else []
    for (left, top, right, bottom), uri in links:
        for placed in rows[bisect_right(rows, top, key=middle) : bisect_left(rows, bottom, key=middle)]:
            box = placed.word.box
            if 2 * left < box[0] + box[2] < 2 * right:
                placed.word = replace(placed.word, link=uri)
    return words


def _of_annotations(page: pdfium.PdfPage, number: int, markup: bool, shown: Transform) -> list[PlacedWord]:
    """The words of a page's form fields, and with `markup` those of its stamps and notes."""
    with annotation_page(page, number, markup=markup) as flattened:
        words = _WordReader(flattened, flattened.get_textpage(), set()).words() if flattened else []
    drawn = "".join(placed.word.text for placed in words)
    for value, rect in drawn_values(page):
        if "".join(parts := value.split()) not in drawn:  # the field's font lacks some of its letters
            left, top, right, bottom = (round(edge, 1) for edge in shown_box(shown, *rect))
            size = min(bottom - top, 10) or 1
            step = min((right - left) / len(parts), 3 * size)
            for at, part in enumerate(parts):
                box = round(left + at * step, 1), top, round(left + (at + 1) * step, 1), bottom
                words.append(PlacedWord(Word(part, box), 0, step, size / 3, size, -1))
    return words


class _Style:
    """What the characters of one text object share. `x` and `y` are a point of its baseline."""

    def __init__(
        self, angle: float, size: float, x: float, y: float, bold: bool, italic: bool, is_invisible: bool
    ) -> None:
        self.angle, self.size, self.x, self.y = angle, size, x, y
        self.bold, self.italic, self.is_invisible = bold, italic, is_invisible


class _WordReader:
    """Reads a text page's words. For speed, it asks PDFium about whole words where it can."""

    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage, switched_off: set[int]) -> None:
        self._page, self._text = text, ctypes.byref(text.raw.contents)
        self._switched_off = switched_off
        self._width, self._height = page.get_size()
        edges, matrix = (ctypes.c_double * 4)(), (ctypes.c_float * 6)()
        self._edges, self._to_edges = memoryview(edges).cast("B").cast("d"), calls.references(edges)
        self._matrix, self._to_matrix = memoryview(matrix).cast("B").cast("f"), ctypes.byref(matrix)
        self._a, self._b, self._c, self._d, self._e, self._f = to_shown(page)
        self._styles: dict[int, _Style] = {}
        self._fonts: dict[int, tuple[bool, bool]] = {}

    def words(self) -> list[PlacedWord]:
        characters, end = self._characters(), 0
        words: list[PlacedWord] = []
        for match in (_WORD if "...." in characters else _PLAIN_WORD).finditer(characters):
            start, stop = match.span()
            count = calls.count_rects(self._text, start, stop - start)
            box = self._rect(0) if count == 1 else self._around(start, count)
            if box and box[0] >= 0 and box[1] >= 0 and box[2] <= self._width and box[3] <= self._height:
                word = self._placed(match[0], start, box)
                if word and words and start == end + 2 and characters[end] == "\r":
                    word = _rejoined(words, word)
                if word:
                    words.append(word)
            else:
                words += self._in_pieces(match[0], start)
            end = stop
        return _with_columns_joined(words) if _IDEOGRAPH.search(characters) else words

    def _characters(self) -> str:
        """The page's text, with exactly one character for each of PDFium's indices."""
        count = self._page.count_chars()
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._page, 0, count, buffer) - 1 if count > 0 else 0
        text = bytes(buffer)[: 2 * written].decode("utf-16-le", "surrogatepass")
        if written == len(text) == count:
            return text
        codes = map(calls.unicode_at, repeat(self._text), range(count))
        return "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])

    def _rect(self, index: int) -> Box:
        to_left, to_top, to_right, to_bottom = self._to_edges
        calls.get_rect(self._text, index, to_left, to_top, to_right, to_bottom)
        return self._shown_edges()

    def _char_box(self, index: int) -> Box:
        to_left, to_top, to_right, to_bottom = self._to_edges
        calls.char_box(self._text, index, to_left, to_right, to_bottom, to_top)
        return self._shown_edges()

    def _shown_edges(self) -> Box:
        """The box that PDFium last wrote to `_edges`, on the page as it is shown."""
        left, top, right, bottom = self._edges[0], self._edges[1], self._edges[2], self._edges[3]
        x0, x1 = self._a * left + self._c * top + self._e, self._a * right + self._c * bottom + self._e
        y0, y1 = self._b * left + self._d * top + self._f, self._b * right + self._d * bottom + self._f
        if x0 > x1:
            x0, x1 = x1, x0
        return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)

    def _around(self, start: int, count: int) -> Box | None:
        """The box of a word that several objects draw. None if they do not follow each other."""
        style, last, whole = self._style(start, calls.owner_of(self._text, start)), None, None
        for index in range(count):
            box = self._rect(index)
            if box[0] < box[2]:
                if last and _are_apart(last, box, style):
                    return None
                last, whole = box, _union(whole, box) if whole else box
        return whole

    def _in_pieces(self, text: str, start: int) -> list[PlacedWord]:
        """Make words of a word's characters on the page, split where one cell's text runs into the next."""
        runs: list[tuple[int, int, str, Box]] = []
        for index, char in enumerate(text, start):
            box, owner = self._char_box(index), calls.owner_of(self._text, index)
            if box[2] < 0 or box[3] < 0 or box[0] > self._width or box[1] > self._height:
                continue
            if runs and runs[-1][0] == owner:
                runs[-1] = owner, runs[-1][1], runs[-1][2] + char, _union(runs[-1][3], box)
            else:
                runs.append((owner, index, char, box))
        pieces, is_spaced = runs[:1], not _IDEOGRAPHS.search(text)  # those may be written downwards
        for before, run in pairwise(runs):
            style = self._style(before[1], before[0])
            is_kerned = (
                before[2][-1].isalpha() and run[2][0].islower() and abs(before[3][2] - run[3][0]) < style.size
            )
            if is_spaced and not is_kerned and _are_apart(before[3], run[3], style):
                pieces.append(run)
            else:
                owner, index, chars, box = pieces[-1]
                pieces[-1] = owner, index, chars + run[2], _union(box, run[3])
        placed = (self._placed(chars, index, self._within_page(box)) for _, index, chars, box in pieces)
        return [word for word in placed if word]

    def _within_page(self, box: Box) -> Box:
        return max(box[0], 0), max(box[1], 0), min(box[2], self._width), min(box[3], self._height)

    def _placed(self, text: str, start: int, box: Box) -> PlacedWord | None:
        """Make a word with its style and baseline. `start` is its first index. None if no text is left."""
        if not text.isprintable():  # PDFium gives a character past U+FFFF as two halves
            text = text.translate(_TIDY).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if not text:
                return None
        owner = calls.owner_of(self._text, start)
        style = self._style(start, owner)
        angle, size, x, y = style.angle, style.size, style.x, style.y
        left, top, right, bottom = box
        if angle:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            drop = (x - (left + right) / 2) * sin + (y - (top + bottom) / 2) * cos
        else:
            drop = y - (top + bottom) / 2
        length, height = (
            (bottom - top, right - left) if 45 < angle % 180 < 135 else (right - left, bottom - top)
        )
        if not angle % 90 and not (-size < drop < size and size / 5 < height < 2 * size):
            if height > 2 * length and _IDEOGRAPHS.search(text):  # written downwards
                angle, length, drop = (angle + 270) % 360, height, size / 3
            elif height > 2 * size or (height and text.isalnum()):  # as in Type 3 fonts, which scale freely
                size, drop = 1.2 * height, height / 2
        box = tenths(left), tenths(top), tenths(right), tenths(bottom)
        word = Word(text, box, 1.0, _OWN, style.bold, style.italic)
        is_off = owner in self._switched_off
        return PlacedWord(word, angle, length, drop, size, owner or 0, style.is_invisible, is_off)

    def _style(self, index: int, owner: int) -> _Style:
        """The style of the text object at address `owner`, read once from its character at `index`."""
        if owner in self._styles:
            return self._styles[owner]
        calls.char_matrix(self._text, index, self._to_matrix)
        matrix = self._matrix
        a, b, c, d, e, f = matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5]
        size = calls.font_size(self._text, index)
        angle = math.atan2(-size * (self._b * a + self._d * b), size * (self._a * a + self._c * b))
        size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
        if (font := calls.font_of(owner)) not in self._fonts:
            calls.font_name(font, name := ctypes.create_string_buffer(256), len(name))
            self._fonts[font] = weight_and_slant(name.value.decode("latin-1"))
        (bold, italic), mode = self._fonts[font], calls.render_mode(owner)
        style = self._styles[owner] = _Style(
            round(math.degrees(angle), 1) % 360 if angle else 0.0,
            size if 0.01 < size < 1e5 else 1.0,
            self._a * e + self._c * f + self._e,
            self._b * e + self._d * f + self._f,
            bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            italic,
            mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        )
        return style


def tenths(length: float) -> float:
    """Round to one decimal place, several times as quickly as `round`."""
    return (length * 10 + 0.5) // 1 / 10


def _union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def weight_and_slant(font_name: str) -> tuple[bool, bool]:
    """Whether a font's name says that it is bold, and whether italic."""
    return bool(_BOLD.search(font_name)), bool(_ITALIC.search(font_name))


def _are_apart(first: Box, second: Box, style: _Style) -> bool:
    """Whether two pieces that PDFium gives as one word are on two lines, far apart, or over each other.

    An accent lies over its letter too, and is smaller.
    """
    size = style.size
    if style.angle or max(first[3] - first[1], second[3] - second[1]) > 2 * size:
        return False
    overlap = min(first[2], second[2]) - max(first[0], second[0])
    if min(first[3], second[3]) < max(first[1], second[1]) - 0.25 * size:
        heights = first[3] - first[1], second[3] - second[1]
        return min(heights) > 0.4 * size and max(heights) < 0.8 * size
    is_long = second[2] - second[0] > 1.1 * size or first[2] - second[0] > 1.2 * size
    return overlap < -1.2 * size or (overlap > 0.4 * size and first[2] - first[0] > 1.5 * size and is_long)


def _with_columns_joined(words: list[PlacedWord]) -> list[PlacedWord]:
    """Join the glyphs of vertical Chinese or Japanese, which PDFium gives singly if any text runs across."""
    joined = []
    cuts = [at for at, (above, below) in enumerate(pairwise(words), 1) if not _stands_under(below, above)]
    for start, stop in pairwise([0, *cuts, len(words)]):
        glyphs = words[start:stop]
        text = "".join([glyph.word.text for glyph in glyphs])
        if len(glyphs) > 1 and _IDEOGRAPHS.search(text):
            first, box = glyphs[0], around(glyph.word.box for glyph in glyphs)
            word = replace(first.word, text=text, box=box)
            glyphs = [replace(first, word=word, angle=270.0, length=box[3] - box[1], drop=first.size / 3)]
        joined += glyphs
    return joined


def _stands_under(below: PlacedWord, above: PlacedWord) -> bool:
    """Whether `below` is the next glyph of a vertical line, which is closer than the next line would be."""
    a, b, size = above.word.box, below.word.box, above.size
    if above.angle or below.angle or max(above.length, below.length) > 1.2 * size:
        return False
    step = (b[1] + b[3] - a[1] - a[3]) / 2 + below.drop - above.drop
    is_shown_alike = above.is_switched_off == below.is_switched_off
    return is_shown_alike and 0.4 * size < step < 1.25 * size and abs(a[0] + a[2] - b[0] - b[2]) < 1.2 * size


def _rejoined(words: list[PlacedWord], second: PlacedWord) -> PlacedWord:
    """If `second` continues the last of `words`, pop that and return the two joined. Else return `second`."""
    # PDFium breaks the line inside a word where it takes a page for one whose lines run down.
    first = words[-1]
    a, b = first.word.box, second.word.box
    is_level = abs((a[1] + a[3] - b[1] - b[3]) / 2 + first.drop - second.drop) < 0.15
    if first.angle or second.angle or not is_level or not -0.3 < (b[0] - a[2]) / first.size < 0.25:
        return second
    box = _union(a, b)
    word = replace(words.pop().word, text=first.word.text + second.word.text, box=box)
    return replace(
        first, word=word, length=box[2] - box[0], drop=first.drop + (a[1] + a[3] - box[1] - box[3]) / 2
    )
