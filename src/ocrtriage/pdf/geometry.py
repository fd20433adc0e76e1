"""Rectangles and affine transforms."""

Rect = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the page as a reader sees it."""
Transform = tuple[float, float, float, float, float, float]


def apply(transform: Transform, x: float, y: float) -> tuple[float, float]:
    a, b, c, d, e, f = transform
    return a * x + c * y + e, b * x + d * y + f


def invert(transform: Transform) -> Transform | None:
    a, b, c, d, e, f = transform
    area = a * d - b * c
    if not abs(area) > 1e-12:
        return None
    return d / area, -b / area, -c / area, a / area, (c * f - d * e) / area, (b * e - a * f) / area
