"""Images on a page, and pictures that hold no words."""

import zlib

import cv2
import numpy as np
from pikepdf import Name

from .page import Unfit, render


def image(page, pixels, box, coding):
    """Content that draws grey pixels in a box. The coding is "jpeg", "flate" or "bilevel"."""
    if coding == "jpeg":
        data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 65])[1].tobytes()
    else:
        data = zlib.compress((np.packbits(pixels > 170, axis=1) if coding == "bilevel" else pixels).tobytes())
    stream = page.pdf.make_stream(
        data, Subtype=Name.Image, Width=pixels.shape[1], Height=pixels.shape[0], ColorSpace=Name.DeviceGray,
        BitsPerComponent=1 if coding == "bilevel" else 8,
        Filter=Name.DCTDecode if coding == "jpeg" else Name.FlateDecode,
    )  # fmt: skip
    left, bottom, right, top = box
    name = page.add("/XObject", stream)
    return f"q {right - left:.3f} 0 0 {top - bottom:.3f} {left:.3f} {bottom:.3f} cm {name} Do Q\n".encode()


def scatter(random, width, height):
    """Axes with ticks, and clouds of rings, crosses or triangles, as polylines."""
    lines = [[(5, height - 5), (5, 5), (width - 5, 5)]]
    lines += [[(x, 5), (x, 1)] for x in np.linspace(5, width - 5, 9)]
    for _ in range(random.integers(1, 4)):
        corners, radius = random.choice([3, 4, 12]), random.uniform(0.8, 3)
        turns = np.linspace(0, 2 * np.pi, corners + 1)
        ring = radius * np.c_[np.sin(turns), np.cos(turns)]
        x = random.uniform(0.05, 0.95, random.integers(30, 250))
        y = 0.5 + random.uniform(-0.7, 0.7) * (x - 0.5) + random.normal(0, random.uniform(0.03, 0.15), len(x))
        for centre in np.c_[x * width, y.clip(0.08, 0.95) * height]:
            lines += [centre + ring[[0, 2]], centre + ring[[1, 3]]] if corners == 4 else [centre + ring]
    return lines


def drawing(random, width, height):
    """Boxes, some hatched, and ellipses and curves."""
    lines, turns = [], np.linspace(0, 2 * np.pi, 40)
    for _ in range(random.integers(6, 40)):
        x, y = random.uniform(0.2, 0.8, 2) * (width, height)
        a, b = random.uniform(0.02, 0.19, 2) * (width, height)
        shape = random.integers(3)
        if shape:
            lines.append(np.c_[x + a * np.sin(turns), y + b * np.cos(turns * shape**2)])
        else:
            lines.append([(x, y), (x + a, y), (x + a, y + b), (x, y + b), (x, y)])
            lines += [[(at, y), (at + 3, y + b)] for at in np.arange(x, x + a - 3, random.choice([4, 99]))]
    return lines


def texture(random, width, height):
    """Noise at every scale, as in clouds, foliage or gravel."""
    size, roughness = (int(width * 2), int(height * 2)), random.uniform(0.55, 1)
    field = sum(
        cv2.resize(random.standard_normal((2**n, 2**n), np.float32), size, interpolation=cv2.INTER_CUBIC)
        * roughness**n
        for n in range(1, 8)
    )
    return (
        (random.uniform(90, 170) + random.uniform(30, 80) * field / field.std()).clip(0, 255).astype(np.uint8)
    )


def wordless(draw, page, degree, rng):
    """A picture in the tallest blank band of the page, as a "vector" drawing or an "image"."""
    inked = np.r_[30, np.flatnonzero(render(page.data, 72)[::-1].min(axis=1) < 250), page.height - 30]
    gap = np.diff(inked).argmax()
    width, height = page.width * rng.uniform(0.4, 0.8), min(inked[gap + 1] - inked[gap] - 16, 380)
    if height < 70:
        raise Unfit
    left, bottom = (page.width - width) / 2, inked[gap + 1] - 8 - height
    picture = draw(np.random.default_rng(rng.getrandbits(32)), width, height)
    if degree == "vector":
        paths = (
            " ".join(f"{x:.2f} {y:.2f} {'l' if at else 'm'}" for at, (x, y) in enumerate(line))
            for line in picture
        )
        over = f"q 1 0 0 1 {left:.2f} {bottom:.2f} cm 0.6 w {' S '.join(paths)} S Q".encode()
    else:
        if isinstance(picture, list):
            lines = [(np.array(line) * 2.5).astype(np.int32) for line in picture]
            paper = np.full((int(height * 2.5), int(width * 2.5)), 255, np.uint8)
            picture = cv2.polylines(paper, lines, False, 0, rng.choice([1, 2]), cv2.LINE_AA)[::-1].copy()
        coding = "jpeg" if draw is texture else rng.choice(["jpeg", "flate", "bilevel"])
        over = image(page, picture, (left, bottom, left + width, bottom + height), coding)
    return page.written(page.content({}), over=over)
