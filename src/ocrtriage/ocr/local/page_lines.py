"""From lines as the networks read them to the page's lines: words with boxes, in reading order."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from ocrtriage.language.names import AUTO
from ocrtriage.language.spelling import IDEOGRAPHS, as_typed, is_right_to_left, reordered
from ocrtriage.model.ocr import Grid, OcrLine, OcrWord
from ocrtriage.ocr.local.line_reader import ReadLine
from ocrtriage.recognition.decoding import Token
from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import INK, Box, Pixels, runs_of
from ocrtriage.recognition.prepared import Prepared
from ocrtriage.recognition.reading_order import Placed, in_reading_order
from ocrtriage.recognition.word_boxes import in_typed_order, joined

_INK_SHARE, _OVERHANG, _SLIVER = 0.7, 0.6, 0.05  # of a line's height
_HIGHEST_CONFIDENCE = 0.99  # 1 stands for native text
_ENOUGH_FOR_A_BOX = re.compile(f"[{IDEOGRAPHS}]..|.[{IDEOGRAPHS}].|..[{IDEOGRAPHS}]")


def upright_place(box: LineBox) -> tuple[float, float]:
    """How far along and how far down it lies, on the page turned its way up."""
    dx, dy = box._replace(angle=90 * round(box.angle / 90)).direction
    return box.x * dx + box.y * dy, box.y * dx - box.x * dy


def in_rows(read: Sequence[ReadLine], page: Prepared, signs: Iterable[tuple[Box, str]] = ()) -> list[OcrLine]:
    """Build the page's lines in reading order, joining each row's cells. Turned lines come last."""
    by_turn = defaultdict(list)
    for each in read:
        if (line := _as_line(each, page.pixels)).words:
            by_turn[round(each.box.angle / 90) % 4].append((each.box, line))
    groups = sorted(by_turn.items(), key=lambda item: -len(item[1])) or [(0, [])]
    for place, sign in signs:
        box = LineBox.around(place)._replace(angle=90 * groups[0][0])
        word = OcrWord(sign, _HIGHEST_CONFIDENCE, box.x, box.y, box.length, box.height)
        groups[0][1].append((box._replace(height=box.height / _INK_SHARE), OcrLine((word,), box.angle)))
    return [line for _, group in groups for line in _ordered(group, page.tables)]


def in_order(read: Sequence[ReadLine], page: Prepared) -> list[ReadLine]:
    """Sort the lines into reading order, without joining any."""
    _, rows = _rows([(line.box, line.text) for line in read], page.tables)
    return [read[cell.number] for row in rows for cell in row]


def _rows(lines: Sequence[tuple[LineBox, str]], tables: Sequence[Grid]) -> tuple[int, Iterator[list[Placed]]]:
    """Return the page's direction (-1 for right to left, else 1) and its rows of cells in reading order."""
    way = -1 if 2 * sum(is_right_to_left(text) for _, text in lines) > len(lines) else 1
    placed = []
    for number, (box, text) in enumerate(lines):
        (along, down), half = upright_place(box), box.length / 2 - 0.3 * box.height
        band = _band(box, tables)
        placed.append(Placed(way * along - half, way * along + half, down, box.height, text, number, band))
    return way, in_reading_order(placed)


def _ordered(lines: Sequence[tuple[LineBox, OcrLine]], tables: Sequence[Grid]) -> Iterator[OcrLine]:
    """Yield one line for each row, in reading order, with the words of all its cells."""
    way, rows = _rows([(box, line.text) for box, line in lines], tables)
    for row in rows:
        cells = [lines[cell.number][1] for cell in row]
        longest, words = max(cells, key=lambda line: len(line.text)), list[OcrWord]()
        dx, dy = (way * step for step in longest.direction)
        for cell in cells:  # a check box may lie between the words of another cell
            first = cell.words[0]
            at = sum(word.x * dx + word.y * dy <= first.x * dx + first.y * dy for word in words)
            words[at:at] = cell.words
        yield replace(longest, words=tuple(words))


def _band(box: LineBox, tables: Sequence[Grid]) -> tuple[int, int] | None:
    """The numbers of the table and of its row that the box lies in, or None outside all tables."""
    for number, table in enumerate(tables):
        x, y = box.x - table.x, box.y - table.y
        if 0 < x < table.columns[-1] and 0 < y < table.rows[-1]:
            return number, bisect(table.columns, x) if round(box.angle / 90) % 2 else bisect(table.rows, y)
    return None


def _as_line(read: ReadLine, pixels: Pixels) -> OcrLine:
    """Give a line's words their boxes from the ink, and put them in the order and form that is typed."""
    box, words, ink = read.box, list[OcrWord](), read.box.strip(pixels) < INK
    for word, (start, end) in zip(read.words, _spans([word.token for word in read.words], ink), strict=True):
        token, confidence = word.token, min(word.chance, _HIGHEST_CONFIDENCE)
        if (part := box.on_ink(ink, start, end)) and part.length < _SLIVER * part.height:
            continue  # the edge of a panel or a sheet
        part = part or box.part(token.start - box.height / 5, token.end + box.height / 5)._replace(
            height=_INK_SHARE * box.height
        )
        text, runner_up = reordered(token.text), as_typed(reordered(word.runner_up))
        new = OcrWord(
            text, confidence, part.x, part.y, part.length, part.height, None, runner_up, word.unchecked
        )
        if words and not token.after_space and not _ENOUGH_FOR_A_BOX.search(words[-1].text + text):
            last = words.pop()
            new = replace(joined(last, new, box.angle), unchecked=last.unchecked or new.unchecked)
        words.append(new)
    typed = [replace(word, text=text) for word in words if (text := as_typed(word.text))]
    return OcrLine(tuple(in_typed_order(typed)), box.angle, None if read.language == AUTO else read.language)


def _spans(tokens: Sequence[Token], ink: Pixels) -> list[tuple[float, float]]:
    """Where each token's ink starts and ends, by the gaps: a network marks a letter anywhere in it."""
    blank, reach = ~ink[len(ink) // 5 : len(ink) * 4 // 5].any(axis=0), _OVERHANG * len(ink)
    gaps = runs_of(blank).tolist()
    cuts = [0.0]
    for before, after in pairwise(tokens):
        slack = 0.25 * len(ink) * after.after_space
        overlaps = ((min(b, after.start) - max(a, before.end), a, b) for a, b in gaps if a > cuts[-1])
        near = [(overlap + (b - a) / 4, (a + b) / 2) for overlap, a, b in overlaps if overlap > -slack]
        cuts.append(max(near)[1] if near else max((before.end + after.start) / 2, cuts[-1]))
    spans = zip(tokens, pairwise([*cuts, ink.shape[1]]), strict=False)
    return [(max(start, token.start - reach), min(end, token.end + reach)) for token, (start, end) in spans]
