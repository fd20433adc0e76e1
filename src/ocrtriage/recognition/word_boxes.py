"""Scaling, joining and ordering recognised words."""

import math
from collections.abc import Sequence

from ocrtriage.language.spelling import is_right_to_left
from ocrtriage.model.ocr import Grid, OcrLine, OcrWord


def scaled(lines: Sequence[OcrLine], factor: float) -> list[OcrLine]:
    """The lines in other units, with no more digits than are worth storing."""

    def scale(word: OcrWord) -> OcrWord:
        x, y, width, height = (_rounded(n, factor) for n in (word.x, word.y, word.width, word.height))
        return OcrWord(
            word.text, round(word.confidence, 2), x, y, width, height, None, word.runner_up, word.unchecked
        )

    return [OcrLine(tuple(map(scale, line.words)), round(line.angle, 1), line.language) for line in lines]


def scaled_grid(grid: Grid, factor: float) -> Grid:
    def scale(*lengths: float) -> tuple[float, ...]:
        return tuple(_rounded(length, factor) for length in lengths)

    x, y = scale(grid.x, grid.y)
    return Grid(x, y, round(grid.angle, 2), scale(*grid.columns), scale(*grid.rows))


def _rounded(length: float, factor: float) -> float:
    """To a tenth, or to a pixel where that is finer, as on a page that is measured in inches."""
    return round(length * factor, max(1, math.ceil(-math.log10(factor))))


def joined(first: OcrWord, second: OcrWord, angle: float = 0) -> OcrWord:
    """Merge two parts of one word, on a line that runs at `angle` degrees."""
    dx, dy = math.cos(math.radians(angle)), -math.sin(math.radians(angle))
    both, text = (first, second), first.text + second.text
    along = [w.x * dx + w.y * dy + way * w.width / 2 for w in both for way in (-1, 1)]
    across = [w.y * dx - w.x * dy + way * w.height / 2 for w in both for way in (-1, 1)]
    u, v = (min(along) + max(along)) / 2, (min(across) + max(across)) / 2
    confidence = sum(word.confidence * len(word.text) for word in both) / len(text)
    sides = max(along) - min(along), max(across) - min(across)
    return OcrWord(text, confidence, u * dx - v * dy, u * dy + v * dx, *sides)


def in_typed_order(words: Sequence[OcrWord]) -> list[OcrWord]:
    """Reorder a line's words from left-to-right to typed order. Latin words in a row keep theirs."""
    if not any(is_right_to_left(word.text) for word in words):
        return list(words)
    runs: list[list[OcrWord]] = []
    is_latin = [not is_right_to_left(word.text) and any(map(str.isalpha, word.text)) for word in words]
    for at, word in enumerate(words):
        if at and is_latin[at] and is_latin[at - 1]:
            runs[-1].append(word)
        else:
            runs.append([word])
    return [word for run in reversed(runs) for word in run]
