"""Passages that are drawn, as a picture or as outlines, in place of their text."""

import io
import subprocess

import pikepdf

from . import fonts
from .page import Unfit, render, unparse
from .pictures import image
from .spacing import WORD_GAP


def as_picture(page, alone, box, rng):
    """Content that draws this box of the file `alone`."""
    coding, dpi = rng.choice([("jpeg", 150), ("jpeg", 200), ("flate", 120), ("flate", 200), ("bilevel", 300)])
    pixels = render(alone, dpi)
    across, down = pixels.shape[1] / page.width, pixels.shape[0] / page.height
    left, right = max(int(box[0] * across) - 4, 0), min(int(box[2] * across) + 5, pixels.shape[1])
    bottom, top = max(int(box[1] * down) - 4, 0), min(int(box[3] * down) + 5, pixels.shape[0])
    crop = pixels[::-1][bottom:top, left:right][::-1].copy()
    return image(page, crop, (left / across, bottom / down, right / across, top / down), coding)


def as_outlines(page, alone, box, rng):
    command = [
        "gs",
        "-q",
        "-dNoOutputFonts",
        "-dAutoRotatePages=/None",
        "-sDEVICE=pdfwrite",
        "-sstdout=%stderr",
        "-o",
        "-",
        "-",
    ]
    with pikepdf.open(
        io.BytesIO(subprocess.run(command, input=alone, capture_output=True, check=True).stdout)
    ) as pdf:
        drawn = pikepdf.parse_content_stream(
            pdf.pages[0], "q Q cm m l c v y h re f f* S n W W* g G rg RG k K w"
        )
        return b"q\n%b\nQ" % pikepdf.unparse_content_stream(drawn)


def replace(draw, page, degree, rng, keep_text=False):
    runs = page.passage(degree, rng)
    alone = page.written(page.content(dict.fromkeys(set(page.runs) - set(runs), b"")))
    lefts, bottoms, rights, tops = zip(*(run.box for run in runs), strict=True)
    drawn = draw(page, alone, (min(lefts), min(bottoms), max(rights), max(tops)), rng)
    return page.written(page.content({} if keep_text else dict.fromkeys(runs, b"")), under=drawn)


def enlarge(draw, page, degree, rng):
    """The passage moves to a band added above the page, where it is set again at 18 to 36 points."""
    runs, size = page.passage(degree, rng), rng.randint(18, 36)
    lines, x = [b""], 0
    for run in runs:
        width, font = fonts.widths(page.fonts[run.font]), unparse("Tf", pikepdf.Name(run.font), size)
        words = [[]]
        for item in run.items:
            if isinstance(item, float) and item < -WORD_GAP:
                words.append([])
            elif isinstance(item, bytes) and width(item) >= 950 and len(words[-1]) >= 8:
                words.append([item])
            else:
                words[-1].append(item)
        for word in words:
            length = sum(width(item) if isinstance(item, bytes) else -item for item in [*word, -300.0])
            if (length := length * size / 1000) > page.width - 80:
                raise Unfit
            if (x := x + length) > page.width - 80:
                lines, x = [*lines, b""], length
            lines[-1] += font + run.shown([*word, -300.0])
    foot, leading = page.height, size * 1.3
    page.height += round(leading * len(lines) + 40)
    page.page.MediaBox = [0, 0, page.width, page.height]
    text = b"BT %.1f TL 40 %.1f Td T* %b ET" % (leading, page.height - 24, b" T* ".join(lines))
    drawn = draw(page, page.written(text), (36, foot + 2, page.width - 36, page.height - 20), rng)
    return page.written(page.content(dict.fromkeys(runs, b"")), over=drawn)
