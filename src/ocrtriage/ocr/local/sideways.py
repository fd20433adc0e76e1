"""Writing at right angles to the rest of its page."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ocrtriage.model.ocr import Line
from ocrtriage.ocr.pixels.letters import Box, Pixels, directions, find_rows, inside, transposed
from ocrtriage.ocr.pixels.prepared import Prepared
from ocrtriage.ocr.quality import characters, share_right

_FEWEST_LETTERS, _SHARE_IN_WORDS = 5, 0.4
_LEGIBLE, _SURE = 0.7, 0.9
_PATIENCE = 4


def take_sideways(page: Prepared, read: Callable[[Pixels], Line]) -> tuple[Prepared, list[Line]]:
    """The page without such writing, and what that says, `restored`."""
    taken: list[Box] = []
    found: list[tuple[float, Line]] = []
    turns, failures = [3, 1], 0
    for column in sorted(() if page.upright else _columns(page), key=lambda column: -column.height):
        box = column.grown(0.25 * page.height, 0.6 * page.height, page.pixels)
        part = replace(page, pixels=box.of(page.pixels), letters=page.letters[:0], back=page.back.copy())
        part.back[:, 2] = page.back @ (box.left, box.top, 1)
        tries = []
        for turn in turns:
            strip = part.turned(turn)
            [line] = strip.restored([read(strip.pixels)])
            tries.append((share_right([line]), turn, line))
            if tries[-1][0] >= _SURE:
                break
        score, turn, line = max(tries, key=lambda attempt: attempt[0])
        if score >= _LEGIBLE and characters(line) >= _FEWEST_LETTERS:
            turns, failures = [turn, 4 - turn], 0
            taken.append(column.grown(2, 2, page.pixels))
            found.append((column.left if turn == 3 else -column.left, line))
        elif (failures := failures + 1) >= _PATIENCE:
            break
    lines = [line for _, line in sorted(found, key=lambda pair: pair[0])]
    return page.without(taken) if taken else page, lines


def _columns(page: Prepared) -> Sequence[Box]:
    ways = directions(page.letters, page.height)
    down = page.letters[ways < 0]
    if len(down) < _FEWEST_LETTERS:
        return []
    rows = find_rows(transposed(page.letters[ways <= 0]), page.height)
    columns = (Box(row.top, row.left, row.bottom, row.right) for row in rows if row.width > 4 * row.height)
    return [
        column
        for column in columns
        if inside(down, column).sum()
        >= max(_FEWEST_LETTERS, _SHARE_IN_WORDS * inside(page.letters, column).sum())
    ]
