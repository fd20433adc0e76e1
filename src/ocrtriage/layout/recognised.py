"""A reading's lines and grids, in the form that layout takes."""

import math
import re
from collections.abc import Iterable, Iterator
from statistics import median

from ocrtriage.model import ocr
from ocrtriage.model.layout import PlacedWord, Rule, Word
from ocrtriage.model.results import TextSource

# In ems: how far letters reach above and below the baseline.
_TALL, _SHORT, _DESCENT = 0.72, 0.5, 0.21
_ONLY_SHORT = re.compile("[acegmnopqrsuvwxyzавгежзиклмнопстхчшыьэюяу.,:-]+")
_DESCENDS = re.compile(r"[gjpqy()\[\]/@§Qруфçąę]")


def placed_words(lines: Iterable[ocr.OcrLine], native_source: TextSource) -> list[PlacedWord]:
    """Convert OCR's lines to layout's words, estimating a font size and a baseline for each line."""
    # `native_source` is the source given to words that were not read from pixels.
    lines = [
        ocr.OcrLine(words, line.angle) for line in lines if (words := tuple(w for w in line.words if w.text))
    ]
    measured = [[_size_of(word) for word in line.words if _shows_size(word)] for line in lines]
    body = median([size for sizes in measured for size in sizes] or [10.0])
    placed = []
    for run, (line, sizes) in enumerate(zip(lines, measured, strict=True)):
        # The boxes of a line that has hardly a word say little about its size.
        size = median(sizes) if sizes else body
        size = max(0.1, size if sum(map(str.isalpha, line.text)) > 3 else min(body, 1.5 * size))
        cos, sin = math.cos(math.radians(line.angle)), math.sin(math.radians(line.angle))
        depths = [word.x * sin + word.y * cos for word in line.words]
        bases = [
            depth + w.height / 2 - _descent(w) * size for depth, w in zip(depths, line.words, strict=True)
        ]
        base = median(bases)
        for word, depth, own in zip(line.words, depths, bases, strict=True):
            wide = (abs(word.width * cos) + abs(word.height * sin)) / 2
            high = (abs(word.width * sin) + abs(word.height * cos)) / 2
            left, top, right, bottom = (
                round(max(0.0, edge), 1)
                for edge in (word.x - wide, word.y - high, word.x + wide, word.y + high)
            )
            source = native_source if word.is_native else TextSource.OCR
            drop = (base if abs(own - base) < 0.8 * size else own) - depth
            made = Word(word.text, (left, top, right, bottom), word.confidence, source)
            placed.append(PlacedWord(made, line.angle % 360, word.width, drop, size, -2 - run, True))
    return placed


def rules_of(grids: Iterable[ocr.Grid]) -> Iterator[Rule]:
    for grid in grids:
        for y in grid.rows:
            yield Rule(*_point(grid, grid.columns[0], y), *_point(grid, grid.columns[-1], y))
        for x in grid.columns:
            yield Rule(*_point(grid, x, grid.rows[0]), *_point(grid, x, grid.rows[-1]))


def _point(grid: ocr.Grid, along: float, down: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(grid.angle)), math.sin(math.radians(grid.angle))
    return grid.x + along * cos + down * sin, grid.y - along * sin + down * cos


def _shows_size(word: ocr.OcrWord) -> bool:
    return any(map(str.isalnum, word.text))


def _size_of(word: ocr.OcrWord) -> float:
    return word.height / ((_SHORT if _ONLY_SHORT.fullmatch(word.text) else _TALL) + _descent(word))


def _descent(word: ocr.OcrWord) -> float:
    return _DESCENT if _DESCENDS.search(word.text) else 0
