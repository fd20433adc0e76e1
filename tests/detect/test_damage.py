"""A file that lost content is never SKIP, and one that is merely untidy loses nothing."""

import random
import zlib
from io import BytesIO

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from support.pages import Pages
from support.pictures import font_path, photo, sheet
from support.small_pdfs import CASES, text_pdf

import ocrtriage
from ocrtriage import Reason, Verdict


def classify(data):
    return ocrtriage.inspect(data, isolate=False)


def three_pages():
    return Pages().text().new_page().text().new_page().text()


def with_hole(data, size=600):
    middle = len(data) // 2
    return data[:middle] + bytes(size) + data[middle + size :]


def assert_lost(pages, *numbers):
    result = classify(bytes(pages))
    assert result.damaged
    assert result.pages_needing_ocr == numbers
    assert {result.page(number).reason for number in numbers} == {Reason.UNREADABLE}


def as_flipped(content):
    data = bytearray(zlib.compress(content, 0))
    data[len(data) // 2] ^= 1
    return bytes(data), Name.FlateDecode


@pytest.mark.parametrize(
    "spoil",
    [
        as_flipped,
        lambda content: (zlib.compress(content)[:-40], Name.FlateDecode),
        lambda content: (with_hole(content), None),
        lambda content: (content[:300] + b"> \x93\xf2 \xa7 \xe0 " + content[300:], None),
    ],
    ids=["checksum", "cut short", "hole", "overwritten"],
)
def test_spoilt_content_is_unreadable(spoil):
    pages = three_pages()
    stream = pages.pdf.pages[1].Contents[-1]
    data, codec = spoil(stream.read_bytes())
    stream.write(data, filter=codec)
    assert_lost(pages, 2)


def test_a_missing_image_is_unreadable():
    assert_lost(three_pages().draw("/Gone Do"), 3)


def test_a_spoilt_font_program_is_unreadable():
    pages = Pages().text()
    (font,) = pages.page.Resources.Font.values()
    program = with_hole(zlib.compress(font_path("DejaVuSerif").read_bytes(), 1))
    font.DescendantFonts[0].FontDescriptor.FontFile2.write(program, filter=Name.FlateDecode)
    assert_lost(pages, 1)


@pytest.mark.parametrize("codec", ["jpeg", "flate", "fax"])
@pytest.mark.parametrize("spoil", [lambda data: bytes(len(data)), lambda data: b""], ids=["zeroed", "empty"])
def test_a_scan_that_does_not_decode_is_not_blank(codec, spoil):
    pages = Pages().picture(sheet().convert("1" if codec == "fax" else "L"), codec=codec)
    (image,) = pages.page.Resources.XObject.values()
    image.write(spoil(image.read_raw_bytes()), filter=image.Filter, decode_parms=image.get("/DecodeParms"))
    assert_lost(pages, 1)


def test_a_scan_in_a_coding_that_cannot_be_read_is_not_blank():
    pages = Pages().picture(sheet())
    (image,) = pages.page.Resources.XObject.values()
    image.write(random.Random(1).randbytes(5000), filter=Name.JPXDecode)
    assert_lost(pages, 1)


def test_a_picture_with_a_hole_is_unreadable():
    pages = Pages().text().picture(photo(), (60, 400))
    (image,) = pages.page.Resources.XObject.values()
    image.write(with_hole(image.read_raw_bytes()), filter=Name.DCTDecode)
    assert_lost(pages, 1)


def test_a_lost_page_keeps_its_place():
    data = text_pdf(pages=3)
    start = data.index(b"6 0 obj")
    end = data.index(b"7 0 obj")
    assert_lost(data[:start] + bytes(end - start) + data[end:], 2)


@pytest.mark.parametrize(
    ("first", "last", "lost"), [(6, 7, (2,)), (4, 5, (1, 2, 3))], ids=["page", "content"]
)
def test_an_object_that_was_cut_out_is_missed(first, last, lost):
    data = text_pdf(pages=3)
    assert_lost(data[: data.index(b"%d 0 obj" % first)] + data[data.index(b"%d 0 obj" % last) :], *lost)


def test_an_update_that_is_cut_off_is_not_skipped():
    result = classify(
        text_pdf() + b"9 0 obj\n<</Length 9000>>\nstream\n" + b"BT (an added page) Tj ET\n" * 80
    )
    assert result.damaged
    assert result.verdict is not Verdict.SKIP


@pytest.mark.parametrize(
    "untidy",
    [
        lambda data: data + bytes(5000),
        lambda data: data + b"<html>" + b"<p>Thank you for downloading.</p>" * 100,
        lambda data: data.replace(b"startxref\n", b"startxref\n1"),
        lambda data: data.replace(b"\nstream\n", b"\nstream\r"),
        lambda data: data.replace(b"/Type/Page/", b"/Type/Page/Type/Page/"),
    ],
    ids=["padding", "web page after", "wrong offset", "bare return", "key twice"],
)
def test_an_untidy_file_is_whole(untidy):
    result = classify(untidy(text_pdf(pages=2)))
    assert (result.verdict, result.page_count, result.damaged) == (Verdict.SKIP, 2, False)


@pytest.mark.parametrize("name", ["scan_ccitt", "scan_jpeg", "scan_after_digital_cover", "outlines_page"])
def test_no_cut_makes_a_scan_skip(name):
    data = (CASES / f"{name}.pdf").read_bytes()
    verdicts = {classify(data[: len(data) * tenths // 10]).verdict for tenths in range(1, 10)}
    assert verdicts <= {Verdict.CORRUPT, Verdict.PARTIAL, Verdict.OCR_REQUIRED}


def test_an_image_too_large_to_draw_is_not_blank():
    pages = Pages().picture(sheet((9, 9)), codec="flate", dpi=3)
    (image,) = pages.page.Resources.XObject.values()
    image.Width = image.Height = 60_000
    assert pages.classify_page().reason is Reason.UNCERTAIN


def test_a_dynamic_form_is_unsupported():
    with pikepdf.open(BytesIO(text_pdf())) as pdf:
        pdf.Root.NeedsRendering, pdf.Root.AcroForm = True, Dictionary(XFA=pdf.make_stream(b"<xdp/>"))
        pdf.save(saved := BytesIO())
    result = classify(saved.getvalue())
    assert (result.verdict, result.error.code) == (Verdict.UNSUPPORTED, "xfa_form")
