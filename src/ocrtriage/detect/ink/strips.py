"""Test whether a strip of pixels is writing.

Writing in any script is a band of thin, uneven strokes with clear ground along both sides. Photos lack the
clear ground, and bar codes, dashes and markers lack the unevenness.
"""

from ocrtriage.detect.ink.blobs import Sheet


class Strip:
    """Samples along lines that run beside a row's middle. Levels are turned so that ink is dark."""

    def __init__(self, sheet: Sheet, light: bool) -> None:
        self.sheet, self.flip = sheet, 255 if light else 0

    def lay(self, x: float, y: float, dx: float, dy: float, length: float, height: float) -> None:
        self.x, self.y, self.dx, self.dy, self.length, self.height = x, y, dx, dy, length, height
        self.step = max(1.0, height / 16)
        self.steps = int(length / self.step)

    def level(self, index: int, across: float) -> int:
        """-1 off the sheet."""
        along = (index + 0.5) * self.step
        x, y = self.x + along * self.dx - across * self.dy, self.y + along * self.dy + across * self.dx
        if not (0 <= x < self.sheet.width and 0 <= y < self.sheet.height):
            return -1
        column, row = int(x), int(y)
        return self.sheet.pixels[row * self.sheet.width + column] ^ self.flip

    def count_letters(self, joined: bool) -> int:
        """About how many letters the strip holds; 0 if it is not writing. Joined ones are narrow."""
        darkest, lightest, total = 255, 0, 0
        for index in range(self.steps):
            level = max(self.level(index, 0), 0)
            darkest, lightest, total = min(darkest, level), max(lightest, level), total + level
        if lightest - darkest < 20:
            return 0
        cut = (darkest + lightest + total / float(self.steps)) / 3
        strokes = inked = uneven = filled = before = 0
        reach = 0.24 * self.height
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
        if strokes < 1.8 * heights or uneven < 0.15 * inked or filled > 0.8 * self.steps:
            return 0
        letters = min((2.2 if joined else 1.4) * heights, strokes / 3.0)
        # A short row comes about by chance more easily, so its ground must be clearer.
        allowed = min(0.13, 0.015 * letters) * (lightest - darkest)
        above = self._clearest(-1, allowed / 2)
        if above > allowed:
            return 0
        below = self._clearest(1, allowed / 2)
        if below > allowed or min(above, below) > allowed / 2:
            return 0
        return int(letters + 0.5)

    def _clearest(self, side: float, enough: float) -> float:
        best = 255.0
        for index in range(4):
            gap = 0.6 + index * max(1.0, 0.2 * self.height)
            roughness = self._roughness(side * (self.height / 2 + gap))
            if roughness < 0:  # a picture may be cropped to its text, but a photo's edge is no margin
                one_line = min(self.sheet.width, self.sheet.height) < 3 * self.height
                return min(best, 6.0 if one_line else max(6.0, 1.01 * enough))
            best = min(best, roughness)
            if best <= enough:
                break
        return best

    def _roughness(self, across: float) -> float:
        """How much the ground changes along a line, in grey levels; -1 off the sheet.

        A table's rule is as even as paper.
        """
        spread = count = 0
        lag = int(self.height / self.step)
        lag = max(2, lag // 2)
        for index in range(0, self.steps, 2):
            level, later = self.level(index, across), self.level(min(index + lag, self.steps - 1), across)
            if level >= 0 and later >= 0:
                spread += abs(level - later)
                count += 1
        return spread / float(count) if count else -1
