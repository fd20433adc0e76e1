"""Test whether a strip of pixels is writing.

Writing in any script is a band of thin, uneven strokes with clear ground along both sides. Photos lack the
clear ground, and bar codes, dashes and markers lack the unevenness.
"""

from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.tuning import (
    CLEARER_SIDE_RATIO,
    EDGE_PENALTY,
    EDGE_ROUGHNESS,
    GROUND_GAP_PIXELS,
    GROUND_LAGS_A_HEIGHT,
    GROUND_MAX_ROUGHNESS,
    GROUND_ROUGHNESS_A_LETTER,
    GROUND_STEP,
    GROUND_TRIES,
    JOINED_LETTERS_A_HEIGHT,
    LETTERS_A_HEIGHT,
    ONE_LINE_HEIGHTS,
    STRIP_LINE_OFFSET,
    STRIP_MAX_FILL,
    STRIP_MIN_CONTRAST,
    STRIP_MIN_STROKES,
    STRIP_MIN_UNEVEN,
    STRIP_SAMPLES_A_HEIGHT,
    STROKES_A_LETTER,
)


class Strip:
    """Samples along lines that run beside a row's middle. Levels are turned so that ink is dark."""

    def __init__(self, image: GrayImage, light: bool) -> None:
        self.image, self.flip = image, 255 if light else 0

    def lay(self, x: float, y: float, dx: float, dy: float, length: float, height: float) -> None:
        """Put the strip on the row that starts at (x, y) and runs in the direction (dx, dy)."""
        self.x, self.y, self.dx, self.dy, self.length, self.height = x, y, dx, dy, length, height
        self.step = max(1.0, height / STRIP_SAMPLES_A_HEIGHT)
        self.steps = int(length / self.step)

    def level(self, index: int, across: float) -> int:
        """The grey level at sample `index`, `across` pixels off the middle line. -1 off the image."""
        along = (index + 0.5) * self.step
        x, y = self.x + along * self.dx - across * self.dy, self.y + along * self.dy + across * self.dx
        if not (0 <= x < self.image.width and 0 <= y < self.image.height):
            return -1
        column, row = int(x), int(y)
        return self.image.pixels[row * self.image.width + column] ^ self.flip

    def count_letters(self, joined: bool) -> int:
        """Estimate the strip's letters; 0 if it is not writing. `joined` (cursive) ones are narrower."""
        darkest, lightest, total = 255, 0, 0
        for index in range(self.steps):
            level = max(self.level(index, 0), 0)
            darkest, lightest, total = min(darkest, level), max(lightest, level), total + level
        if lightest - darkest < STRIP_MIN_CONTRAST:
            return 0
        cut = (darkest + lightest + total / float(self.steps)) / 3
        strokes = inked = uneven = filled = before = 0
        reach = STRIP_LINE_OFFSET * self.height
        for index in range(self.steps):
            now = 0  # a bit each for ink on the upper, the middle and the lower line
            for line in range(3):
                level = self.level(index, (line - 1) * reach)
                now |= (1 if 0 <= level < cut else 0) << line
            begun = now & ~before
            strokes += (begun & 1) + (begun >> 1 & 1) + (begun >> 2)
            inked += min(now, 1)
            uneven += (now ^ now >> 2) & 1
            filled += now >> 1 & 1
            before = now
        heights = self.length / self.height
        if strokes < STRIP_MIN_STROKES * heights:
            return 0
        if uneven < STRIP_MIN_UNEVEN * inked or filled > STRIP_MAX_FILL * self.steps:
            return 0
        letters = min(
            (JOINED_LETTERS_A_HEIGHT if joined else LETTERS_A_HEIGHT) * heights, strokes / STROKES_A_LETTER
        )
        # A short row comes about by chance more easily, so its ground must be clearer.
        allowed = min(GROUND_MAX_ROUGHNESS, GROUND_ROUGHNESS_A_LETTER * letters) * (lightest - darkest)
        above = self._clearest(-1, allowed / CLEARER_SIDE_RATIO)
        if above > allowed:
            return 0
        below = self._clearest(1, allowed / CLEARER_SIDE_RATIO)
        if below > allowed or min(above, below) > allowed / CLEARER_SIDE_RATIO:
            return 0
        return int(letters + 0.5)

    def _clearest(self, side: float, enough: float) -> float:
        """The least roughness of the ground above (`side` -1) or below (1). It stops at `enough`."""
        best = 255.0
        for index in range(GROUND_TRIES):
            gap = GROUND_GAP_PIXELS + index * max(1.0, GROUND_STEP * self.height)
            roughness = self._roughness(side * (self.height / 2 + gap))
            if roughness < 0:  # a picture may be cropped to its text, but a photo's edge is no margin
                one_line = min(self.image.width, self.image.height) < ONE_LINE_HEIGHTS * self.height
                return min(best, EDGE_ROUGHNESS if one_line else max(EDGE_ROUGHNESS, EDGE_PENALTY * enough))
            best = min(best, roughness)
            if best <= enough:
                break
        return best

    def _roughness(self, across: float) -> float:
        """How much the ground changes along a line, in grey levels; -1 off the image.

        A table's rule is as even as paper.
        """
        spread = count = 0
        lag = int(self.height / self.step)
        lag = max(2, lag // GROUND_LAGS_A_HEIGHT)
        for index in range(0, self.steps, 2):
            level, later = self.level(index, across), self.level(min(index + lag, self.steps - 1), across)
            if level >= 0 and later >= 0:
                spread += abs(level - later)
                count += 1
        return spread / float(count) if count else -1
