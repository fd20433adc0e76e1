"""The graphics state and its geometry. These records change in place, to spare the allocator."""

from ocrtriage.detect.fonts.font import Font
from ocrtriage.pdf.geometry import Rect, Transform


class Matrix:
    def __init__(self) -> None:
        self.set(1, 0, 0, 1, 0, 0)

    def set(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        self.a, self.b, self.c, self.d, self.e, self.f = a, b, c, d, e, f

    def assign(self, other: "Matrix") -> None:
        self.set(other.a, other.b, other.c, other.d, other.e, other.f)

    def prepend(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        """Make the given transform act before this one."""
        self.set(
            a * self.a + b * self.c,
            a * self.b + b * self.d,
            c * self.a + d * self.c,
            c * self.b + d * self.d,
            self.x(e, f),
            self.y(e, f),
        )

    def concat(self, values: Transform) -> None:
        self.prepend(values[0], values[1], values[2], values[3], values[4], values[5])

    def move(self, x: float, y: float) -> None:
        self.e, self.f = self.x(x, y), self.y(x, y)

    def x(self, x: float, y: float) -> float:
        return x * self.a + y * self.c + self.e

    def y(self, x: float, y: float) -> float:
        return x * self.b + y * self.d + self.f

    def values(self) -> Transform:
        return self.a, self.b, self.c, self.d, self.e, self.f


class BoundingBox:
    """The upright box around some points."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.left = self.top = 1e30
        self.right = self.bottom = -1e30

    def assign(self, other: "BoundingBox") -> None:
        self.left, self.top, self.right, self.bottom = other.left, other.top, other.right, other.bottom

    def add(self, x: float, y: float) -> None:
        self.left, self.right = min(self.left, x), max(self.right, x)
        self.top, self.bottom = min(self.top, y), max(self.bottom, y)

    def enclose(self, other: "BoundingBox") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)

    def place(self, matrix: Matrix, x0: float, y0: float, x1: float, y1: float) -> None:
        """Become the box around a transformed rectangle."""
        self.clear()
        self.add(matrix.x(x0, y0), matrix.y(x0, y0))
        self.add(matrix.x(x1, y0), matrix.y(x1, y0))
        self.add(matrix.x(x0, y1), matrix.y(x0, y1))
        self.add(matrix.x(x1, y1), matrix.y(x1, y1))

    def intersect(self, other: "BoundingBox") -> None:
        self.left, self.right = max(self.left, other.left), min(self.right, other.right)
        self.top, self.bottom = max(self.top, other.top), min(self.bottom, other.bottom)

    def is_empty(self) -> bool:
        return not (self.left < self.right and self.top < self.bottom)

    def meets(self, other: "BoundingBox", margin: float) -> bool:
        return (
            self.left - margin <= other.right
            and other.left - margin <= self.right
            and self.top - margin <= other.bottom
            and other.top - margin <= self.bottom
        )

    def box(self) -> Rect:
        return self.left, self.top, self.right, self.bottom


class GraphicsState:
    """What `q` saves."""

    def __init__(self) -> None:
        self.matrix = Matrix()
        self.clip = BoundingBox()
        self.font: Font | None = None
        self.pattern: bytes | None = None
        """The name of the pattern that fills, if one does."""
        self.size = self.char_spacing = self.word_spacing = self.leading = self.rise = 0.0
        self.stretch = 1.0
        self.hidden = False

    def assign(self, other: "GraphicsState") -> None:
        self.matrix.assign(other.matrix)
        self.clip.assign(other.clip)
        self.font, self.pattern, self.hidden = other.font, other.pattern, other.hidden
        self.size, self.char_spacing, self.word_spacing = other.size, other.char_spacing, other.word_spacing
        self.stretch, self.leading, self.rise = other.stretch, other.leading, other.rise
