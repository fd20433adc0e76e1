"""Put what an engine read into the page's units."""

from collections.abc import Sequence

from ocrtriage.model.ocr import Line, Word


def scaled(lines: Sequence[Line], factor: float) -> list[Line]:
    """The lines in other units, with no more digits than are worth storing."""

    def scale(word: Word) -> Word:
        x, y, width, height = (round(n * factor, 1) for n in (word.x, word.y, word.width, word.height))
        return Word(word.text, round(word.confidence, 2), x, y, width, height)

    return [Line(tuple(map(scale, line.words)), round(line.angle, 1), line.language) for line in lines]
