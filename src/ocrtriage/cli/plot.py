"""The trade-off between missed and needless pages, drawn for a terminal."""

from collections.abc import Iterator, Mapping, Sequence

from ocrtriage.archive.calibrate.search import Errors

_ROWS, _COLUMNS = 10, 56


def plot(front: Sequence[Errors], marks: Mapping[str, Errors]) -> Iterator[str]:
    """Yield the lines of a text chart of `front`, the best trade-offs that were found.

    `marks` are further points, each drawn over it as its one-character key.
    """
    top = max(4, *(2 * errors.missed for errors in marks.values()))
    right = max(8, *(2 * errors.needless for errors in marks.values()))
    # Thresholds that flag all or nothing are on the front too, and would squeeze the rest into a corner.
    top = min(max(top, _ROWS), max(1, *(errors.missed for errors in (*front, *marks.values()))))
    right = min(max(right, _COLUMNS), max(1, *(errors.needless for errors in (*front, *marks.values()))))
    rows = min(top, _ROWS)
    grid = [[" "] * (_COLUMNS + 1) for _ in range(rows + 1)]
    for sign, errors in [*(("o", errors) for errors in front), *marks.items()]:
        if errors.missed <= top and errors.needless <= right:
            grid[round(errors.missed * rows / top)][round(errors.needless * _COLUMNS / right)] = sign
    yield "  missed"
    for row in range(rows, -1, -1):
        label = {0: "0", rows: f"{top:,}"}.get(row, "")
        yield f"  {label:>6} |{''.join(grid[row])}".rstrip()
    yield f"  {'':>6} +{'-' * (_COLUMNS + 1)}"
    yield f"  {'':>6}  0{right:>{_COLUMNS},} needless"
