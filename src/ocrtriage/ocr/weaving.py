"""One set of lines for a page: its sound native words as they are, and what OCR read of the rest."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrWord, WrongRun
from ocrtriage.ocr.native import NativeWord
from ocrtriage.ocr.wrong_text import OverlapStatus, WordOverlap, find_spots
from ocrtriage.pdf.document import PagePart

Swaps = Mapping[int, Sequence[OcrWord]]
"""What stands in for a word, by its identity."""


def with_native(native: Sequence[NativeWord], read: Sequence[OcrLine]) -> list[OcrLine]:
    """Merge a page's sound native words, which were left out of the picture, with the lines that OCR read."""
    known = [word for line in read for word in line.words if word.native_match is NativeMatch.VISIBLE]
    # Fields and notes were in the picture all the same.
    drawn = find_spots([item for item in native if item.part is not PagePart.CONTENT], read)
    known += [word for spot in drawn for word in spot.read]
    return _woven(lines_of(native), _swapped(read, {id(word): () for word in known}))


def merge_corrections(
    native: Sequence[NativeWord], read: Sequence[OcrLine], spots: Sequence[WordOverlap]
) -> list[OcrLine]:
    """Merge native words with OCR's by each spot's ruling, in native order unless most of those are wrong."""
    sound = sum(len(spot.native) for spot in spots if spot.ruling is OverlapStatus.SOUND)
    native_leads = 2 * sound >= len(native)
    swaps: dict[int, Sequence[OcrWord]] = {}
    for spot in spots:
        own = [item.word for item in spot.native]
        if spot.ruling is OverlapStatus.UNSETTLED:
            swaps.update({id(word): [replace(word, native_match=None)] for word in spot.read})
            continue
        right = (
            own
            if spot.ruling is OverlapStatus.SOUND
            else [replace(word, native_match=None) for word in spot.read]
        )
        swaps.update({id(word): () for word in (*own, *spot.read)})
        swaps[id(own[0] if native_leads or not spot.read else spot.read[0])] = right
    language = next((line.language for line in read if line.language), None)
    languages = {id(word): line.language for line in read for word in line.words}
    of_native = {id(spot.native[0].word): languages[id(spot.read[0])] for spot in spots if spot.read}
    lines = [
        replace(line, language=next((of_native[id(w)] for w in line.words if id(w) in of_native), language))
        for line in lines_of(native)
    ]
    own_lines, read_lines = _swapped(lines, swaps), _swapped(read, swaps)
    return _woven(own_lines, read_lines) if native_leads else _woven(read_lines, own_lines)


def wrong_runs(spots: Sequence[WordOverlap]) -> tuple[WrongRun, ...]:
    runs = (item.run for spot in spots if spot.ruling is OverlapStatus.WRONG for item in spot.native)
    return tuple(sorted(runs, key=lambda run: run.start))


def lines_of(native: Sequence[NativeWord]) -> list[OcrLine]:
    groups = (list(group) for _, group in groupby(native, lambda item: (item.line, item.angle)))
    return [OcrLine(tuple(item.word for item in group), group[0].angle) for group in groups]


def _swapped(lines: Sequence[OcrLine], swaps: Swaps) -> list[OcrLine]:
    changed = (
        replace(line, words=tuple(new for word in line.words for new in swaps.get(id(word), [word])))
        for line in lines
    )
    return [line for line in changed if line.words]


def _woven(main: Sequence[OcrLine], others: Sequence[OcrLine]) -> list[OcrLine]:
    """Insert each of `others` after the nearest `main` line above it. They keep their own order."""
    places = [(line.words[0].y, min(w.x for w in line.words), max(w.x for w in line.words)) for line in main]
    woven: list[list[OcrLine]] = [[], *([line] for line in main)]
    anchor = 0
    for line in others:
        first = line.words[0]
        distances = [
            (first.y - y + max(0, left - first.x, first.x - right) / 4, index)
            for index, (y, left, right) in enumerate(places, 1)
            if y <= first.y + first.height / 2
        ]
        anchor = max(anchor, min(distances, default=(0, 0))[1])
        woven[anchor].append(line)
    return [line for group in woven for line in group]
