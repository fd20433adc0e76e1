"""What scanners, fax machines, phones and pens do to a page. Each takes a colour image at `DPI`."""

from itertools import pairwise

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

DPI = 300


def _scanned(page, rng, dpi=(200, 200), blur=0.8, noise=5, slant=0.8, mode="RGB"):
    page = page.convert("RGB" if mode == "RGB" else "L")
    page = page.rotate(rng.uniform(-slant, slant), Image.Resampling.BILINEAR, fillcolor="white")
    size = (page.width * dpi[0] // DPI, page.height * dpi[1] // DPI)
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(blur)).resize(size, Image.Resampling.BOX))
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(pixels.shape, np.float32) * noise
    scan = Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))
    if mode == "1":
        scan = scan.point(lambda grey: 255 * (grey > 160), "1")
    scan.info["dpi"] = dpi
    return scan


def clean(page, rng):
    return _scanned(page, rng, (300, 300), blur=0.5, slant=0.4, mode="1")


def office(page, rng):
    return _scanned(page.point(lambda grey: 30 + grey * 0.83), rng, slant=1.8, mode="L")


def fax(page, rng):
    return _scanned(page, rng, (200, 100), noise=rng.uniform(10, 24), mode="1")


def turned(page, rng):
    return clean(page.rotate(rng.choice([90, 180, 270]), expand=True), rng)


def photo(page, rng):
    across = np.linspace(0, 1, page.width, dtype=np.float32)[:: rng.choice([1, -1])]
    down = np.linspace(0, rng.uniform(-0.4, 0.4), page.height, dtype=np.float32)[:, None]
    light = 0.92 - rng.uniform(0.4, 0.65) / (
        1 + np.exp((rng.uniform(0.4, 0.7) - across - down) * rng.uniform(8, 50))
    )
    shaded = Image.fromarray(((np.asarray(page.convert("L")) * 0.85 + 38) * light).astype(np.uint8))
    return _scanned(shaded, rng, (170, 170), blur=1.3, slant=4, mode="L")


def highlight(page, rng):
    marks = Image.new("RGB", page.size, "white")
    for _ in range(6):
        top, colour = rng.randrange(page.height * 4 // 5), rng.choice(["#ff5aa8", "#ffee33", "#44aaff"])
        ImageDraw.Draw(marks).rectangle((100, top, page.width - 100, top + rng.randrange(55, 140)), colour)
    return _scanned(ImageChops.multiply(page, marks), rng)


def coloured(page, rng):
    """Bands of coloured print, shading and light print on dark, cut between lines."""
    blank = np.flatnonzero(np.asarray(page.convert("L")).min(axis=1) > 200)
    blank = blank[np.isin(blank - 6, blank) & np.isin(blank + 6, blank)]
    cuts = sorted({int(blank[np.abs(blank - page.height * step / 10).argmin()]) for step in range(1, 9)})
    inks = [("#e8a000", "white"), ("white", "#204070"), ("black", "#999"), ("#999", "white"), ("red", "#cfc")]
    page = page.copy()
    for top, bottom in pairwise(cuts):
        box = (60, top, page.width - 60, bottom)
        page.paste(ImageOps.colorize(page.crop(box).convert("L"), *rng.choice(inks)), box)
    return _scanned(page, rng)


def thin(page, rng):
    """Paper through which the back of the sheet shows."""
    back = ImageChops.offset(ImageOps.mirror(page), 0, 23).filter(ImageFilter.GaussianBlur(2))
    depth = rng.uniform(0.1, 0.3)
    return _scanned(ImageChops.multiply(page, back.point(lambda grey: 255 - (255 - grey) * depth)), rng)


def poor(page, rng):
    """Near the edge of what can be read, where a claim is most easily wrong."""
    dpi = rng.randrange(75, 125)
    return _scanned(page, rng, (dpi, dpi), rng.uniform(1, 2.2), rng.uniform(5, 14), mode=rng.choice("LL1"))


def worn(page, rng):
    """A copy of a copy: ink that fades in patches or runs together, and specks."""
    random = np.random.default_rng(rng.getrandbits(32))

    def patches(size):
        coarse = random.standard_normal((page.height // size, page.width // size), np.float32)
        return np.asarray(Image.fromarray(coarse).resize(page.size, Image.Resampling.BICUBIC))

    ink = 255 - np.asarray(
        page.convert("L").filter(ImageFilter.GaussianBlur(rng.uniform(1, 1.8))), np.float32
    )
    ink = ink * (rng.uniform(0.9, 1.8) + 0.2 * patches(30) + 0.3 * patches(4)) + 200 * (patches(4) > 3.2)
    worn = Image.fromarray((255 - ink.clip(0, 255)).astype(np.uint8))
    return _scanned(worn, rng, (dpi := rng.randrange(100, 220), dpi), blur=0.5, mode=rng.choice("L1"))


CONDITIONS = {
    spoil.__name__: spoil
    for spoil in (clean, office, fax, turned, photo, highlight, coloured, thin, poor, worn)
}
