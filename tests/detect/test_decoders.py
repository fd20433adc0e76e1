"""Our own decoders, against libtiff's coding and Pillow's shrinking."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageOps
from support.pages import Pages, fax_bytes
from support.pictures import sheet, write
from support.prose import ENGLISH

from ocrtriage.detect.pixels.decode.downsampler import BilevelDownsampler
from ocrtriage.detect.pixels.decode.fax import FaxDecoder

# libtiff's name and options, then PDF's K and EncodedByteAlign.
SCHEMES = [
    ("group4", None, -1, False),
    ("group3", 0, 0, False),
    ("group3", 1, 1, False),
    ("group3", 5, 1, True),
]


def decoded(data, size, scheme=-1, aligned=False):
    downsampler = BilevelDownsampler(*size)
    rows = FaxDecoder(data, size[0], scheme, aligned).draw(downsampler, size[1])
    return rows, downsampler.to_bytes()


def every_run():
    image = Image.new("1", (5400, 400))
    for row, length in enumerate([*range(1, 131), *range(192, 2690, 64)]):
        ImageDraw.Draw(image).line((length, 2 * row, 2 * length - 1, 2 * row), fill=1)
    return image


def scribble():
    return write(sheet((300, 60)), ENGLISH[:3], at=(-2, -4)).convert("1")


@pytest.mark.parametrize(("compression", "options", "scheme", "aligned"), SCHEMES)
@pytest.mark.parametrize("make", [every_run, scribble])
def test_a_fax_decodes_to_the_pixels_that_were_coded(make, compression, options, scheme, aligned):
    image = make()
    rows, pixels = decoded(fax_bytes(image, compression, options), image.size, scheme, aligned)
    assert rows == image.height
    assert pixels == ImageOps.invert(image.convert("L")).tobytes()


def test_a_fax_that_is_cut_short_says_how_far_it_got():
    data = fax_bytes(image := scribble())
    assert 0 < decoded(data[: len(data) // 2], image.size)[0] < image.height


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary(max_size=200), st.integers(1, 70), st.integers(-1, 1), st.booleans())
def test_no_bytes_break_the_fax_decoder(data, width, scheme, aligned):
    rows, pixels = decoded(data, (width, 30), scheme, aligned)
    assert 0 <= rows <= 30
    assert set(pixels[rows * width :]) <= {255}


@pytest.mark.parametrize("fit", [(0, 0, 1 / 4, 1 / 4), (25, 10, -1 / 4, -1 / 4)])
@pytest.mark.parametrize("inverted", [False, True])
def test_a_downsampler_shrinks_as_averaging_does(fit, inverted):
    image = Image.frombytes("1", (100, 40), random.Random(1).randbytes(13 * 40))
    downsampler = BilevelDownsampler(25, 10)
    downsampler.place(fit, (0, 0, 25, 10), inverted)
    downsampler.add_bits(image.tobytes(), *image.size)
    expected = image.convert("L").reduce(4).rotate(180 if fit[2] < 0 else 0)
    difference = ImageChops.difference(
        Image.frombytes("L", (25, 10), downsampler.to_bytes()),
        ImageOps.invert(expected) if inverted else expected,
    )
    assert difference.getextrema()[1] <= 1


@pytest.mark.parametrize("codec", ["fax", "flate", "jpeg"])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_ink_is_placed_where_a_reader_sees_it(codec, turn):
    image = write(sheet((792, 792)), ENGLISH[:1], at=(60, 70))
    image = image if codec == "jpeg" else image.convert("1", dither=Image.Dither.NONE)
    pages = Pages((792, 792)).text(ENGLISH[1:], at=(60, 600)).picture(image, codec=codec)
    pages.page.Rotate = turn
    left, top, right, bottom = pages.classify_page().evidence.pixels.loose_rows[0]
    middle = {0: (0.34, 0.097), 90: (0.903, 0.34), 180: (0.66, 0.903), 270: (0.097, 0.66)}[turn]
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx(middle, abs=0.015)
