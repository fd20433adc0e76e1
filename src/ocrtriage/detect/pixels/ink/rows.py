"""Chain components into rows, and keep the rows that look like writing."""

import math
from operator import attrgetter
from typing import NamedTuple

from ocrtriage.detect.pixels.ink.components import Component, GrayImage
from ocrtriage.detect.pixels.ink.strips import Strip
from ocrtriage.detect.tuning import (
    CHAIN_DRIFT,
    CHAIN_MAX_GAP,
    CHAIN_MAX_GROWTH,
    CHAIN_MIN_GROWTH,
    CHAIN_MIN_OVERLAP,
    CHANCE_SHARE,
    JOINED_MIN_COMPONENTS,
    JOINED_MIN_LENGTH,
    LANE_PIXELS,
    MARK_CLEAR_TENTHS,
    MARK_GROUND_ONE_IN,
    MARK_GROUND_PIXELS,
    MARK_INK_SAMPLES,
    MARK_MAX_ASPECT,
    MARK_MAX_PEN_PIXELS,
    MARK_MIN_PIXELS,
    MARK_MIN_THINNESS,
    MARK_SIDE_SAMPLES,
    ONE_DIRECTION_SHARE,
    ROW_MIN_LENGTH,
    ROW_MIN_LETTERS,
    ROW_MIN_MEAN_PIXELS,
    ROW_MIN_PIXELS,
    SLANT_MAX_COMPONENTS,
    SLANT_MAX_LEVEL_LETTERS,
    SLANT_MIN_GAIN,
    SLANT_MIN_LENGTH,
    SLANT_MIN_LETTERS,
    SLANT_STEP_DEGREES,
    SLOPE_MIN_SPREAD,
    WORD_MIN_LETTERS,
)

_SLANTS = [
    math.radians(degrees) for degrees in range(SLANT_STEP_DEGREES, 180, SLANT_STEP_DEGREES) if degrees != 90
]
_BY_START = attrgetter("start")


class Row:
    """A row of writing: the line along its middle, its height, and about how many letters it has."""

    def __init__(self, x0: float, y0: float, x1: float, y1: float, height: float, letters: int) -> None:
        self.x0, self.y0, self.x1, self.y1, self.height, self.letters = x0, y0, x1, y1, height, letters

    @property
    def length(self) -> float:
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    @property
    def box(self) -> tuple[float, float, float, float]:
        reach = 0.7 * self.height / (self.length or 1)
        across, down = reach * abs(self.y1 - self.y0), reach * abs(self.x1 - self.x0)
        (left, right), (top, bottom) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return left - across, top - down, right + across, bottom + down


class Ink(NamedTuple):
    rows: list[Row]
    marks: int
    """Pen-like components on clear ground that are in no row."""
    toned_share: float


def find_ink(image: GrayImage) -> Ink:
    dark_rows, marks = _rows_of(image, False)
    return Ink(dark_rows + _rows_of(image, True)[0], marks, image.toned_share())


def _rows_of(image: GrayImage, light: bool) -> tuple[list[Row], int]:
    """The rows of dark or of light ink, and the number of marks that are left over."""
    components = image.components(light)
    across = _rows_along(image, components, 1, 0, light)
    settled = _weight(across) >= len(components) * ONE_DIRECTION_SHARE
    down = [] if settled else _rows_along(image, components, 0, 1, light)
    upright = _weight(across) >= _weight(down)
    main = across if upright else down
    rows = []
    if (
        SLANT_MIN_LETTERS <= len(components) <= SLANT_MAX_COMPONENTS
        and _longest(main) < SLANT_MAX_LEVEL_LETTERS
    ):
        # A slanted line falls into short upright rows, which must not take its letters first.
        slanted = _slanted_rows(image, components, light)
        if _longest(slanted) > SLANT_MIN_GAIN * _longest(main):
            rows = _claim(slanted, SLANT_MIN_LETTERS)
            main = _rows_along(image, _unclaimed(components), upright, not upright, light)
    least = SLANT_MIN_LETTERS if _letters(main) < CHANCE_SHARE * len(components) else 0
    rows += _claim(main, least)
    if least and not rows:  # nothing was taken, so the other direction's rows still stand
        crossing = down if upright else across
    else:
        crossing = _rows_along(image, _unclaimed(components), not upright, upright, light)
    rows += _claim(crossing, max(least, WORD_MIN_LETTERS))
    marks = [component for component in _unclaimed(components) if _is_mark(image, component, light)]
    if len(marks) >= WORD_MIN_LETTERS and len(components) > SLANT_MAX_COMPONENTS:
        rows += _claim(_slanted_rows(image, marks, light), SLANT_MIN_LETTERS)
    left_over = len(_unclaimed(marks))
    return rows, left_over if left_over >= CHANCE_SHARE * len(components) else 0


def _slanted_rows(image: GrayImage, components: list[Component], light: bool) -> list["_Chain"]:
    """Try each slant, and return the rows of the one that gives the most writing."""
    found = [_rows_along(image, components, math.cos(slant), math.sin(slant), light) for slant in _SLANTS]
    return max(found, key=lambda rows: _weight(rows) + _longest(rows))


def _letters(found: list["_Chain"]) -> int:
    return sum([chain.letters for chain in found])


def _longest(found: list["_Chain"]) -> int:
    return max([chain.letters for chain in found], default=0)


def _weight(found: list["_Chain"]) -> int:
    """Count the letters in longer rows. Short rows turn up in every direction, so they tell nothing."""
    return sum([chain.letters for chain in found if chain.letters >= WORD_MIN_LETTERS])


def _unclaimed(components: list[Component]) -> list[Component]:
    return [component for component in components if not component.claimed]


def _claim(found: list["_Chain"], least: int) -> list[Row]:
    """Return the rows of at least `least` letters, and mark their components as claimed."""
    rows = []
    for chain in found:
        if chain.row is not None and chain.letters >= least:
            rows.append(chain.row)
            for component in chain.components:
                component.claimed = True
    return rows


def _rows_along(
    image: GrayImage, components: list[Component], dx: float, dy: float, light: bool
) -> list["_Chain"]:
    """Return the chains of components in the direction (dx, dy) that look like writing."""
    found, strip = [], Strip(image, light)
    for chain in _chains(components, dx, dy):
        if dx and dy and chain.end - chain.start < SLANT_MIN_LENGTH * (chain.high - chain.low):
            continue
        row = _row(strip, chain, dx, dy)
        if row is not None:
            chain.row, chain.letters = row, row.letters
            found.append(chain)
    return found


class _Chain:
    """Components side by side. `low` and `high` follow the last few, so a row may bend or lie askew."""

    def begin(self, component: Component) -> int:
        """Start the chain with one component. Returns 0."""
        self.components = [component]
        self.row: Row | None = None
        self.letters = 0
        self.start, self.end, self.low, self.high = (
            component.start,
            component.end,
            component.low,
            component.high,
        )
        return 0

    def fit(self, component: Component) -> float:
        """How well the component lies in line, from 0 to 1."""
        overlap = min(self.high, component.high) - max(self.low, component.low)
        if overlap <= 0 or component.start - self.end > CHAIN_MAX_GAP * (self.high - self.low):
            return 0
        height, own = self.high - self.low, component.high - component.low
        if overlap < CHAIN_MIN_OVERLAP * min(height, own):
            return 0
        if own > CHAIN_MAX_GROWTH * height or own < CHAIN_MIN_GROWTH * height:
            return 0
        return overlap / max(height, own)

    def add(self, component: Component) -> int:
        """Append a component, and move `low` and `high` towards it. Returns 0."""
        self.components.append(component)
        self.end = max(self.end, component.end)
        self.low = min(component.low, (1 - CHAIN_DRIFT) * self.low + CHAIN_DRIFT * component.low)
        self.high = max(component.high, (1 - CHAIN_DRIFT) * self.high + CHAIN_DRIFT * component.high)
        return 0


def _chains(components: list[Component], dx: float, dy: float) -> list[_Chain]:
    """Group the components into chains that run in the direction (dx, dy).

    In a sweep along it, each lane across it remembers the last two chains that passed through.
    """
    tall = []
    least, most = 1e9, -1e9
    for component in components:
        component.project(dx, dy)
        if component.high - component.low >= ROW_MIN_PIXELS:
            tall.append(component)
            least, most = min(least, component.low), max(most, component.high)
    if not tall:
        return []
    chains: list[_Chain] = []
    lanes: list[_Chain | None] = [None] * (2 * int((most - least) / LANE_PIXELS) + 2)
    for component in sorted(tall, key=_BY_START):
        first, last = int((component.low - least) / LANE_PIXELS), int((component.high - least) / LANE_PIXELS)
        best, score = None, 0.0
        for slot in range(2 * first, 2 * last + 2):
            chain = lanes[slot]
            if chain is not None and chain is not best and chain.fit(component) > score:
                best, score = chain, chain.fit(component)
        if best is None:
            best = _Chain()
            best.begin(component)
            chains.append(best)
        else:
            best.add(component)
        for slot in range(2 * first, 2 * last + 2, 2):
            if lanes[slot] is not best:
                lanes[slot + 1], lanes[slot] = lanes[slot], best
    return chains


def _row(strip: Strip, chain: _Chain, dx: float, dy: float) -> Row | None:
    """Fit a straight row through the chain. None unless the pixels along it look like writing."""
    length = chain.end - chain.start
    weight = along = across = height = along_squared = along_across = 0.0
    for component in chain.components:
        middle, centre = (
            (component.start + component.end) / 2 - chain.start,
            (component.low + component.high) / 2,
        )
        weight += component.area
        along += component.area * middle
        across += component.area * centre
        height += component.area * (component.high - component.low)
        along_squared += component.area * middle * middle
        along_across += component.area * middle * centre
    along, across, height = along / weight, across / weight, height / weight
    if length < ROW_MIN_LENGTH * height or height < ROW_MIN_MEAN_PIXELS:
        return None
    spread = along_squared / weight - along * along
    slope = 0.0
    if spread > SLOPE_MIN_SPREAD * height * height:
        slope = (along_across / weight - along * across) / spread
    across -= slope * along
    x, y = chain.start * dx - across * dy, chain.start * dy + across * dx
    strip.lay(x, y, dx - slope * dy, dy + slope * dx, length, height)
    letters = strip.count_letters(
        JOINED_MIN_COMPONENTS <= len(chain.components) < length / height / JOINED_MIN_LENGTH
    )
    if letters < ROW_MIN_LETTERS:
        return None
    return Row(strip.x, strip.y, strip.x + length * strip.dx, strip.y + length * strip.dy, height, letters)


def _is_mark(image: GrayImage, component: Component, light: bool) -> bool:
    """Whether a component looks like a pen mark: thin strokes that turn, with clear ground around."""
    width, height = component.right - component.left, component.bottom - component.top
    size = max(width, height)
    if size < MARK_MIN_PIXELS or size > MARK_MAX_ASPECT * min(width, height):
        return False
    if component.edges * component.edges < MARK_MIN_THINNESS * component.area:
        return False
    if 2 * component.area > MARK_MAX_PEN_PIXELS * component.edges:
        return False
    flip = 255 if light else 0
    ink, paper = 255, 0
    for step in range(MARK_INK_SAMPLES):
        x = component.left + width * (step + 0.5) / MARK_INK_SAMPLES
        level = image.at(x, component.top + height / 2.0) ^ flip
        ink, paper = min(ink, level), max(paper, level)
    clear = seen = 0
    for step in range(4 * MARK_SIDE_SAMPLES):
        share = (step // 4 + 0.5) / MARK_SIDE_SAMPLES
        if step & 2:
            x = component.left + width * share
            y = component.bottom + MARK_GROUND_PIXELS if step & 1 else component.top - MARK_GROUND_PIXELS
        else:
            x = component.right + MARK_GROUND_PIXELS if step & 1 else component.left - MARK_GROUND_PIXELS
            y = component.top + height * share
        level = image.at(x, y)
        seen += level >= 0
        clear += level >= 0 and abs((level ^ flip) - paper) * MARK_GROUND_ONE_IN <= paper - ink
    return clear * 10 >= seen * MARK_CLEAR_TENTHS
