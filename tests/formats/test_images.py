from io import BytesIO
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps, ImageStat
from support.containers import saved
from support.scans import picture
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.formats.images.wrapping import inches_of, wrap_image
from ocrtriage.pdf.document import PdfiumDocument

PAGE = picture()
BILEVEL = PAGE.point(lambda value: 255 * (value > 128), "1")
ORIENTATION, PHOTOMETRIC, FILL_ORDER = 274, 262, 266


def look(data):
    return ocrtriage.inspect(data, isolate=False)


def drawn(data):
    with PdfiumDocument(wrap_image(BytesIO(data)).pdf) as document:
        return document.render(1, 200, grayscale=True)


def assert_shows(data, expected):
    shown = drawn(data)
    assert shown.size == pytest.approx(expected.size, abs=1)
    small = [image.convert("L").resize((60, 60), Image.Resampling.BOX) for image in (shown, expected)]
    assert ImageStat.Stat(ImageChops.difference(*small)).mean[0] < 3


def ink_on_glass():
    image = Image.new("RGBA", PAGE.size)
    image.putalpha(ImageOps.invert(PAGE))
    return image


CODINGS = {
    "jpeg": (PAGE.convert("RGB"), "JPEG", {}),
    "cmyk": (PAGE.convert("CMYK"), "JPEG", {}),
    "palette": (PAGE.convert("P"), "PNG", {}),
    "transparent": (ink_on_glass(), "PNG", {}),
    "16 bits": (PAGE.convert("I").point(lambda value: value * 257).convert("I;16"), "PNG", {}),
    "lzw": (PAGE, "TIFF", {"compression": "tiff_lzw"}),
    "group 3": (BILEVEL, "TIFF", {"compression": "group3"}),
    "group 4": (BILEVEL, "TIFF", {"compression": "group4"}),
    "group 4 in strips": (BILEVEL, "TIFF", {"compression": "group4", "strip_size": 2000}),
    "group 4 as faxed": (
        BILEVEL,
        "TIFF",
        {"compression": "group4", "tiffinfo": {PHOTOMETRIC: 0, FILL_ORDER: 2}},
    ),
    "bmp": (PAGE, "BMP", {}),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_every_coding_shows_the_page_and_needs_ocr(coding):
    image, kind, options = CODINGS[coding]
    data = saved(image, kind, dpi=(200, 200), **options)
    assert_shows(data, PAGE)
    assert look(data).verdict == "OCR_REQUIRED"


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_as_its_camera_says(kind, orientation):
    (exif := Image.Exif())[ORIENTATION] = orientation
    expected = ImageOps.exif_transpose(Image.open(BytesIO(saved(PAGE, "PNG", exif=exif))))
    assert_shows(saved(PAGE, kind, exif=exif), expected)


def test_a_fax_with_oblong_pixels_keeps_its_shape():
    assert_shows(saved(PAGE.resize((900, 182)), "TIFF", dpi=(200, 100)), PAGE)
    assert inches_of((1728, 1078), (204, 98)) == pytest.approx((8.47, 11), abs=0.01)


@pytest.mark.parametrize("dpi", [None, (72, 72), (1, 1), (0, 0), (float("nan"),) * 2, (100_000, 100_000)])
def test_a_resolution_that_no_scanner_has_gives_a_sheet_of_paper(dpi):
    assert inches_of((3000, 4000), dpi) == pytest.approx((8.5, 11.33), abs=0.01)


@pytest.mark.parametrize(("case", "reason"), [("photo_only", "picture"), ("blank_scan_noise", "blank")])
def test_a_photo_or_a_blank_sheet_is_not_sent_to_ocr(case, reason):
    image = pypdfium2.PdfDocument(CASES / f"{case}.pdf")[0].render(2).to_pil()
    result = look(saved(image, "JPEG"))
    assert (result.verdict, result.page(1).reason) == ("SKIP", reason)


@pytest.mark.parametrize(
    ("text", "size", "verdict"),
    [
        ("Harbour Partners LLP", 38, "SKIP"),
        ("Pay the second half of the deposit by the end of March", 16, "OCR_REQUIRED"),
    ],
)
def test_a_small_picture_needs_ocr_only_for_a_line_of_text(text, size, verdict):
    image = Image.new("RGB", (440, 110), "white")
    ImageDraw.Draw(image).text((10, 30), text, font=ImageFont.load_default(size), fill="navy")
    assert look(saved(image)).verdict == verdict


def test_each_page_of_a_tiff_is_judged_and_a_lost_one_is_unreadable():
    data = saved(PAGE, "TIFF", Image.new("L", PAGE.size, 255), PAGE)
    assert [page.reason for page in look(data).pages] == ["scanned", "blank", "scanned"]
    for kept, reasons in ((len(data) - 9000, ["blank", "unreadable"]), (len(data) // 2, ["unreadable"] * 2)):
        cut = look(data[:kept])
        assert (cut.damaged, [page.reason for page in cut.pages]) == (True, ["scanned", *reasons])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_an_image_that_is_cut_short_is_corrupt(kind):
    assert look(saved(PAGE, kind)[:1500]).verdict == "CORRUPT"


def test_a_phones_pictures_are_read_upright():
    heic = (Path(__file__).parents[1] / "fixtures" / "turned_page.heic").read_bytes()
    assert "boathouse" in ocrtriage.extract(heic, language="eng", isolate=False).text
    assert drawn(heic).width > drawn(heic).height
    assert look(saved(PAGE.convert("RGB"), "AVIF", speed=10)).verdict == "OCR_REQUIRED"
