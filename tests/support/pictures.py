"""Pictures with and without writing in them. Sizes are in points, and every one is seeded."""

import math
import random
from functools import cache
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

DPI = 200
PAGE = (612, 792)


@cache
def font_path(name):
    return next(Path("/usr/share/fonts").rglob(f"{name}.ttf"))


def pixels(points, dpi=DPI):
    return round(points * dpi / 72)


def sheet(size=PAGE, paper=255, dpi=DPI):
    return Image.new("L" if isinstance(paper, int) else "RGB", [pixels(side, dpi) for side in size], paper)


def write(image, lines, size=11, ink=0, font="DejaVuSerif", at=(60, 70), leading=1.5, dpi=DPI):
    face = ImageFont.truetype(font_path(font), size * dpi / 72)
    for index, line in enumerate(lines):
        place = pixels(at[0], dpi), pixels(at[1] + index * size * leading, dpi)
        ImageDraw.Draw(image).text(place, line, fill=ink, font=face)
    return image


def snippet(lines, size=11, paper=255, width=480, **style):
    """Cropped close, as when pasted into a page."""
    blank = sheet((width, size * (1.5 * len(lines) + 0.6)), paper, style.get("dpi", DPI))
    return write(blank, lines, size, at=(4, 2), **style)


def noise(size, seed=0):
    return Image.frombytes("L", size, random.Random(seed).randbytes(size[0] * size[1]))


def grainy(image, strength=0.06):
    return Image.blend(image, noise(image.size).convert(image.mode), strength)


def photo(size=(400, 300), seed=0):
    """Shapes and texture at every scale."""
    rng = random.Random(seed)
    image = sheet(size, 128)
    for octave in range(1, 9):
        layer = noise((2**octave + 1,) * 2, seed + octave).resize(image.size, Image.Resampling.BICUBIC)
        image = Image.blend(image, layer, 1 / (0.5 + octave**1.2))
    pen = ImageDraw.Draw(image)
    for _ in range(25):
        x, y, reach = rng.randrange(image.width), rng.randrange(image.height), rng.randrange(10, 120)
        pen.ellipse((x, y, x + reach, y + rng.randrange(10, 120)), fill=rng.randrange(256))
    return grainy(ImageOps.autocontrast(image).filter(ImageFilter.GaussianBlur(1.2)), 0.08)


def handwrite(image, lines=6, at=(70, 120), length=420, seed=0, ink=40):
    """Joined loops of changing height, slanted and off the line."""
    rng, pen = random.Random(seed), ImageDraw.Draw(image)
    for line in range(lines):
        x, base, drift = at[0], at[1] + 30 * line, rng.uniform(-0.04, 0.04)
        while x < at[0] + length:
            points = []
            for _ in range(rng.randint(2, 8)):
                height, width = rng.choice((5, 6, 7, 7, 14, -9)), rng.uniform(4, 8)
                loop = rng.uniform(0, 3)
                for step in range(12):
                    turn = step / 12 * math.tau
                    rise = height * (1 - math.cos(turn)) / 2
                    across = x + width * step / 12 + loop * math.sin(turn) + 0.3 * rise
                    points.append((pixels(across), pixels(base - rise + drift * (x - at[0]))))
                x += width
            pen.line(points, fill=ink, width=2, joint="curve")
            x += rng.uniform(6, 12)
    return image


def rule(image, across=24, down=None, ink=150, box=(40, 60, 572, 740)):
    pen = ImageDraw.Draw(image)
    left, top, right, bottom = box
    for y in range(top, bottom + 1, across):
        pen.line([pixels(value) for value in (left, y, right, y)], fill=ink, width=2)
    for x in range(left, right + 1, down) if down else ():
        pen.line([pixels(value) for value in (x, top, x, bottom)], fill=ink, width=2)
    return image


def table(rows=8, columns=5, seed=0, size=9):
    rng = random.Random(seed)
    image = sheet((columns * 70 + 4, rows * 15 + 4))
    rule(image, 15, 70, 0, (2, 2, columns * 70 + 2, rows * 15 + 2))
    for column in range(columns):
        figures = [f"{rng.randrange(100, 99999):,}" for _ in range(rows)]
        write(image, figures, size, font="DejaVuSans", at=(8 + 70 * column, 4), leading=15 / size)
    return image


def punch(image):
    for y in (130, 396, 662):
        ImageDraw.Draw(image).ellipse([pixels(value) for value in (18, y, 36, y + 18)], fill=20)
    return image


def speckle(image, count=400, seed=0):
    rng, pen = random.Random(seed), ImageDraw.Draw(image)
    for _ in range(count):
        x, y, size = rng.randrange(image.width), rng.randrange(image.height), rng.choice((1, 1, 2, 2, 3, 5))
        pen.ellipse((x, y, x + size, y + size), fill=30)
    return image


def barcode(seed=0):
    rng, image, x = random.Random(seed), sheet((260, 50)), 20
    while x < image.width - 30:
        width = rng.choice((3, 3, 6, 9))
        ImageDraw.Draw(image).rectangle((x, 10, x + width - 1, image.height - 10), fill=0)
        x += width + rng.choice((3, 3, 6, 9))
    return image


def matrix_code(modules=41):
    cells = noise((modules, modules)).point(lambda level: 255 * (level > 127))
    return ImageOps.expand(cells.resize((modules * 8,) * 2, Image.Resampling.NEAREST), 24, 255)


def chart(seed=0):
    """Bars, a line with markers, and a few figures along the axes."""
    rng, image = random.Random(seed), rule(sheet((360, 220)), 40, None, 200, (40, 20, 350, 180))
    pen, points = ImageDraw.Draw(image), []
    for index in range(6):
        x = 55 + 50 * index
        pen.rectangle([pixels(value) for value in (x, rng.randint(70, 170), x + 25, 180)], fill=120)
        points.append((pixels(x + 12), pixels(rng.randint(25, 65))))
        write(image, [f"Q{index + 1}"], 8, at=(x + 5, 186))
    pen.line(points, fill=0, width=3)
    for point in points:
        pen.circle(point, 7, fill=0)
    return write(image, ["80", "60", "40", "20", "0"], 8, at=(22, 15), leading=5)


def logo():
    image = sheet((170, 50))
    ImageDraw.Draw(image).regular_polygon((70, 70, 55), 6, fill=70)
    return write(image, ["Harbour"], 22, font="DejaVuSans-Bold", at=(52, 12))


def show_through(lines):
    back = ImageOps.mirror(write(sheet(), lines * 4)).filter(ImageFilter.GaussianBlur(3))
    return grainy(
        ImageChops.multiply(sheet(paper=245), back.point(lambda level: 228 + level * 27 // 255)), 0.03
    )
