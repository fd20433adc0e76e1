"""Part ink from paper, and join it into components.

Compiled without bounds checks: `GrayImage` checks the buffer's size, and `at` every coordinate.
"""

from array import array
from bisect import bisect_left

from ocrtriage.detect.tuning import (
    COMPONENT_MIN_PIXELS,
    DARKEST_PAPER,
    INK_DEPTH_TENTHS,
    INK_MIN_DEPTH,
    MIN_CONTRAST,
    OWN_TILE_WEIGHT,
    PAPER_DECILE,
    RULE_PIXELS,
    TONE_MARGIN_ONE_IN,
)

TILE = 16
"""Pixels a side. It is no number to tune: `_find_runs` spells it out, so that its loop is vectorised."""


class Component:
    """Connected ink: a letter, a word, or something else."""

    def begin(self, x: int, y: int) -> None:
        self.parent: Component | None = None
        self.left = self.right = x
        self.top = self.bottom = y
        self.edges = 0
        """The length of its outline."""
        self.area = self.sum_x = self.sum_y = self.sum_xx = self.sum_xy = self.sum_yy = 0.0
        self.start = self.end = self.low = self.high = 0.0
        """Its extent along and across the direction last projected on."""
        self.claimed = False

    def add_run(self, y: int, left: int, right: int) -> None:
        self.left, self.right, self.bottom = min(self.left, left), max(self.right, right), y + 1
        length, x, middle = float(right - left), (left + right) / 2.0, y + 0.5
        self.edges += 2 + 2 * (right - left)
        self.area += length
        self.sum_x += length * x
        self.sum_y += length * middle
        self.sum_xx += length * (x * x + length * length / 12)
        self.sum_xy += length * x * middle
        self.sum_yy += length * (middle * middle + 1 / 12.0)

    def absorb(self, other: "Component") -> None:
        other.parent = self
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)
        self.edges += other.edges
        self.area += other.area
        self.sum_x += other.sum_x
        self.sum_y += other.sum_y
        self.sum_xx += other.sum_xx
        self.sum_xy += other.sum_xy
        self.sum_yy += other.sum_yy

    def project(self, dx: float, dy: float) -> None:
        """Set `start`, `end`, `low` and `high` to the extent along and across the direction (dx, dy).

        Upright directions use the box; the others, the box of a bar with the same spread.
        """
        if dy == 0:
            self.start, self.end, self.low, self.high = self.left, self.right, self.top, self.bottom
        elif dx == 0:
            self.start, self.end, self.low, self.high = self.top, self.bottom, -self.right, -self.left
        else:
            x, y = self.sum_x / self.area, self.sum_y / self.area
            xx, yy = self.sum_xx / self.area - x * x, self.sum_yy / self.area - y * y
            xy = self.sum_xy / self.area - x * y
            along = (3 * abs(xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy)) ** 0.5
            across = (3 * abs(xx * dy * dy - 2 * xy * dx * dy + yy * dx * dx)) ** 0.5
            self.start, self.end = x * dx + y * dy - along, x * dx + y * dy + along
            self.low, self.high = y * dx - x * dy - across, y * dx - x * dy + across


class GrayImage:
    """Grey pixels, a byte each, row after row."""

    def __init__(self, pixels: bytes, width: int, height: int) -> None:
        if width < 1 or height < 1 or len(pixels) != width * height:
            raise ValueError("the pixels do not fill the image")
        self._owner = pixels
        self.pixels = pixels
        self.width, self.height = width, height
        self.columns, self.rows = (width + TILE - 1) // TILE, (height + TILE - 1) // TILE
        zeros = array("i", [0]) * (self.columns * self.rows)
        self._low, self._high, self._mean, self._cuts = zeros[:], zeros[:], zeros[:], zeros
        self._measure_tiles()

    def at(self, x: float, y: float) -> int:
        """The grey level at a point, or -1 off the image."""
        if not (0 <= x < self.width and 0 <= y < self.height):
            return -1
        column, row = int(x), int(y)
        return self.pixels[row * self.width + column]

    def toned_share(self) -> float:
        """The share of the image, its margins aside, where no bare paper shows: photos and fills."""
        margin_x, margin_y = self.columns // TONE_MARGIN_ONE_IN, self.rows // TONE_MARGIN_ONE_IN
        lightest = sorted([
            self._high[row * self.columns + column]
            for row in range(margin_y, self.rows - margin_y, 2)
            for column in range(margin_x, self.columns - margin_x, 2)
        ])  # fmt: skip
        paper = max(lightest[len(lightest) * PAPER_DECILE // 10], DARKEST_PAPER)
        return bisect_left(lightest, paper - MIN_CONTRAST) / float(len(lightest))

    def _measure_tiles(self) -> None:
        """Store each tile's darkest, lightest and mean level."""
        for row in range(self.rows):
            top, bottom = row * TILE, min(row * TILE + TILE, self.height)
            for column in range(self.columns):
                left = column * TILE
                count = min(TILE, self.width - left)
                low, high, total = 255, 0, 0
                for y in range(top, bottom):
                    start = y * self.width + left
                    for index in range(start, start + count):
                        value = self.pixels[index]
                        low, high = min(low, value), max(high, value)
                        total += value
                tile = row * self.columns + column
                self._low[tile], self._high[tile] = low, high
                self._mean[tile] = total // (count * (bottom - top))

    def _choose_cuts(self, light: bool) -> bool:
        """Set each tile's ink threshold from the tiles around it, 0 for no ink.

        Returns whether any has ink.
        """
        any_ink = False
        for row in range(self.rows):
            for column in range(self.columns):
                low, high, total, count = 255, 0, 0, 0
                for near_row in range(max(row - 1, 0), min(row + 2, self.rows)):
                    for near_column in range(max(column - 1, 0), min(column + 2, self.columns)):
                        tile = near_row * self.columns + near_column
                        low, high = min(low, self._low[tile]), max(high, self._high[tile])
                        total += self._mean[tile]
                        count += 1
                tile = row * self.columns + column
                mean, darkest = total // count, self._low[tile]
                if light:
                    low, high, mean, darkest = 255 - high, 255 - low, 255 - mean, 255 - self._high[tile]
                # A dark rule nearby must not hide faint writing, so the tile's own ink counts for most.
                ink = (OWN_TILE_WEIGHT * darkest + low) // (OWN_TILE_WEIGHT + 1)
                cut = mean - max(INK_MIN_DEPTH, (mean - ink) * INK_DEPTH_TENTHS // 10)
                has_ink = (
                    darkest <= mean - MIN_CONTRAST and self._high[tile] - self._low[tile] >= MIN_CONTRAST
                )
                if light and mean - low < high - mean:  # mostly light: that is paper
                    has_ink = False
                self._cuts[tile] = cut if has_ink else 0
                any_ink = any_ink or has_ink
        return any_ink

    def _find_runs(self, y: int, light: bool, starts: "array[int]", ends: "array[int]") -> int:
        """Write row `y`'s runs of ink, apart from rules, to `starts` and `ends`. Returns their number."""
        flip = 255 if light else 0
        offset, tiles = y * self.width, y // TILE * self.columns
        count, start, pixels = 0, -1, self.pixels
        for column in range(self.columns + 1):
            cut = self._cuts[tiles + column] if column < self.columns else 0
            x = min(column * TILE, self.width)
            if cut and start < 0 and x + TILE <= self.width:  # most rows of a tile with ink have none
                darkest = 255
                for step in range(16):
                    level = pixels[offset + x + step] ^ flip
                    darkest = min(darkest, level)
                if darkest >= cut:
                    continue
            stop = min(x + TILE, self.width) if cut else x + (start >= 0)
            while x < stop:
                if cut and pixels[offset + x] ^ flip < cut:
                    if start < 0:
                        start = x
                elif start >= 0:
                    if x - start < RULE_PIXELS:
                        starts[count], ends[count] = start, x
                        count += 1
                    start = -1
                x += 1
        return count

    def components(self, light: bool) -> list[Component]:
        """Return the connected components of dark ink, or with `light` of light ink on a dark ground."""
        if not self._choose_cuts(light):
            return []
        zeros = array("i", [0]) * (self.width // 2 + 1)
        starts, ends, above_starts, above_ends = zeros[:], zeros[:], zeros[:], zeros
        nothing = Component()
        owners, above_owners = [nothing] * len(zeros), [nothing] * len(zeros)
        found = []
        above_count = 0
        for y in range(self.height):
            count = self._find_runs(y, light, starts, ends)
            first = 0
            for run in range(count):
                while first < above_count and above_ends[first] < starts[run]:
                    first += 1
                component = nothing
                overlap = 0
                touching = first
                while touching < above_count and above_starts[touching] <= ends[run]:
                    overlap += min(ends[run], above_ends[touching]) - max(starts[run], above_starts[touching])
                    other = _root(above_owners[touching])
                    if component is nothing:
                        component = other
                    elif other is not component:
                        if other.area > component.area:
                            component, other = other, component
                        component.absorb(other)
                    touching += 1
                if component is nothing:
                    component = Component()
                    component.begin(starts[run], y)
                    found.append(component)
                component.add_run(y, starts[run], ends[run])
                component.edges -= 2 * overlap
                owners[run] = component
            starts, ends, above_starts, above_ends = above_starts, above_ends, starts, ends
            owners, above_owners, above_count = above_owners, owners, count
        return [
            component
            for component in found
            if component.parent is None and component.area >= COMPONENT_MIN_PIXELS
        ]


def _root(component: Component) -> Component:
    while component.parent is not None:
        component = component.parent
    return component
