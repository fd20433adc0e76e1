"""A scan of the page under a hidden layer. A layer is a list of lines, each a list of (word, box)."""

import re

import cv2
import numpy as np
import pypdfium2 as pdfium

from ocrtriage.pdf.glyphless import GlyphlessFont

from . import maps
from .page import Unfit, render
from .pictures import image
from .truth import UNSPACED

CONFUSIONS = dict(
    pair.split(">")
    for pair in "m>rn e>c c>e l>1 i>l o>0 h>b n>u u>n t>f a>o s>5 d>cl g>q r>n 0>O 1>l 5>S 8>3 "  # noqa: SIM905
    "и>н н>и п>л л>п е>с о>с ш>щ в>з т>г а>з α>ο ν>υ ο>σ ε>ς τ>ι η>π".split()
)


def layer_of(data):
    lines = []
    with pdfium.PdfDocument(data) as document:
        page = document[0].get_textpage()
        text = "".join(chr(pdfium.raw.FPDFText_GetUnicode(page, at)) for at in range(page.count_chars()))
        for line in re.finditer("[^\r\n\x02]+\x02?", text):
            lines.append([])
            for word in re.finditer(r"\S+", line[0]):
                boxes = np.array([page.get_charbox(line.start() + at) for at in range(*word.span())])
                whole = word[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                lines[-1].append((whole.replace("\x02", "-"), (*boxes.min(0)[:2], *boxes.max(0)[2:])))
    return [line for line in lines if line]


def _reword(layer, change):
    return [[(change(word), box) for word, box in line] for line in layer]


def perfect(layer, degree, rng):
    return layer


def errors(layer, degree, rng):
    rate = int(degree.rstrip("%")) / 100
    pool = [char for line in layer for word, _ in line for char in word if char.isalnum()]

    def misread(match):
        word = match[0]
        if rng.random() >= rate:
            return word
        at = rng.choice([at for at, char in enumerate(word) if char in CONFUSIONS] or range(len(word)))
        alike = [char for char in rng.choices(pool, k=30) if maps.script(char) == maps.script(word[at])]
        return word[:at] + CONFUSIONS.get(word[at], alike[0] if alike else "") + word[at + 1 :]

    return _reword(layer, lambda word: re.sub(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+", misread, word))


def in_lines(change, layer, degree, rng):
    count = len(layer) if degree == "all" else int(degree.split()[0])
    starts = range(len(layer) - count + 1)
    if not starts:
        raise Unfit
    sizes = [sum(len(word) for word, _ in line) for line in layer]
    at = rng.choices(starts, [sum(sizes[at : at + count]) ** 4 for at in starts])[0]
    return layer[:at] + _reword(layer[at : at + count], change) + layer[at + count :]


REWORDINGS = {
    "spaced": " ".join,
    "unaccented": lambda word: word.translate(str.maketrans(maps.accents_dropped(word, None))),
    "reversed": lambda word: word[::-1],
    "left_out": lambda word: "",
}


def _hidden(page, layer):
    font, content = GlyphlessFont(), []
    for line in layer:
        baseline = np.median([box[1] for _, box in line])
        size = max(np.median([box[3] for _, box in line]) - baseline, 4) * 1.15
        for word, (left, bottom, right, _) in line:
            if word:
                # Extraction expects right-to-left letters in the order in which they stand on the page.
                drawn = re.sub("[\u0590-\u065f\u066e-\u06d3]+", lambda run: run[0][::-1], word)
                string = font.encode(drawn + " ")
                stretch = 200 * max(right - left, 1) / (size * len(word))
                y = baseline if abs(bottom - baseline) < size else bottom
                content.append(
                    f"/Hidden {size:.1f} Tf {stretch:.1f} Tz 1 0 0 1 {left:.2f} {y:.2f} Tm {string} Tj"
                )
    page.page.Resources.Font.Hidden = page.pdf.make_indirect(font.font(page.pdf, embedded=True))
    return "\n".join(["BT 3 Tr", *content, "ET"]).encode()


def scan(spoil, page, degree, rng):
    layer = spoil(layer_of(page.data), degree, rng)
    coding, dpi = rng.choice([("bilevel", 300), ("bilevel", 300), ("jpeg", 200), ("jpeg", 150)])
    pixels, slant = render(page.data, dpi), rng.uniform(-0.6, 0.6)
    turn = cv2.getRotationMatrix2D((0, len(pixels)), slant, 1)
    pixels = cv2.GaussianBlur(cv2.warpAffine(pixels, turn, pixels.shape[::-1], borderValue=255), (3, 3), 0.5)
    if coding == "jpeg":
        grain = np.random.default_rng(rng.getrandbits(32)).integers(0, 9, pixels.shape, np.uint8)
        pixels = cv2.convertScaleAbs(pixels, alpha=0.86, beta=rng.uniform(10, 26)) + grain
    cos, sin = turn[0, :2]
    hidden = b"%.5f %.5f %.5f %.5f 0 0 cm\n%b" % (cos, sin, -sin, cos, _hidden(page, layer))
    return page.written(hidden, under=image(page, pixels, (0, 0, page.width, page.height), coding))
