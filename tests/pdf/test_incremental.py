"""Incremental updates, and the seal by which a copy gives its original back."""

import hashlib
import random
import subprocess
from io import BytesIO

import pikepdf
import pytest
from pikepdf import Dictionary, Encryption, Name, ObjectStreamMode
from support.scans import as_file, digital, joined, scan

from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import Reason
from ocrtriage.ocr.searchable_pdf.write import write_copy
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.seal import has_any_seal, read_seal

TITLE = "Minutes (draft) \\ <ab> 1 0 R Þ"
SAVED = {
    "table": {"object_stream_mode": ObjectStreamMode.disable},
    "object streams": {"object_stream_mode": ObjectStreamMode.generate},
    "linearized": {"linearize": True},
    "linearized streams": {"linearize": True, "object_stream_mode": ObjectStreamMode.generate},
    "RC4 40": {"encryption": Encryption("owner", "sesame", R=2, aes=False, metadata=False)},
    "RC4 128": {"encryption": Encryption("owner", "sesame", R=3, aes=False, metadata=False)},
    "RC4 filter": {"encryption": Encryption("owner", "sesame", R=4, aes=False, metadata=False)},
    "AES 128": {"encryption": Encryption("owner", "sesame", R=4)},
    "AES 256": {"encryption": Encryption("owner", "sesame"), "object_stream_mode": ObjectStreamMode.generate},
}


def original(**options):
    pdf = joined(scan(), digital("The rent is due"))
    pdf.docinfo.Title = TITLE
    return as_file(pdf, **options).getvalue()


def with_word(content, word="quayside", y=15):
    read = OcrResult(
        page=1, engine="", outcome=OcrStatus.VERIFIED, lines=(OcrLine((OcrWord(word, 0.9, 60, y, 50, 9),)),)
    )
    digest, copy = hashlib.sha256(content).hexdigest(), BytesIO()
    written = write_copy(BytesIO(content), digest, [(Reason.SCANNED, read)], copy, ["sesame"])
    return copy.getvalue(), written.loss


@pytest.mark.parametrize("way", SAVED)
def test_every_reader_takes_the_update_of_every_kind_of_file(way):
    before = original(**SAVED[way])
    once, loss = with_word(before)
    twice, _ = with_word(once, "slipway", y=120)
    assert loss is None and once.startswith(before) and twice.startswith(once)
    password = "sesame" * ("encryption" in SAVED[way])
    with pikepdf.open(BytesIO(twice), password=password) as pdf:
        assert pdf.docinfo.Title == TITLE and pdf.check_pdf_syntax() == []
    poppler = subprocess.run(["pdftotext", "-upw", password, "-", "-"], input=twice, capture_output=True)
    assert poppler.stderr == b""
    for text in (poppler.stdout.decode(), PdfiumDocument(BytesIO(twice), [password]).text(1)):
        assert {"quayside", "slipway"} <= set(text.split())
    assert (b"Minutes" in twice) <= (not password)
    assert read_seal(BytesIO(twice)) == (len(once), hashlib.sha256(once).hexdigest())
    assert read_seal(BytesIO(twice), len(once)) == (len(before), hashlib.sha256(before).hexdigest())


def test_inherited_attributes_and_exact_numbers_outlast_the_update():
    pdf = scan()
    page, tree = pdf.pages[0].obj, pdf.Root.Pages
    for key in ("/Resources", "/MediaBox"):
        tree[key] = page[key]
        del page[key]
    page.Exact = pikepdf.Object.parse(b"[0.123456789012345678]")
    before = as_file(pdf, object_stream_mode=ObjectStreamMode.disable).getvalue()
    copy, loss = with_word(before)
    assert loss is None and b"0.123456789012345678" in copy[len(before) :]
    with pikepdf.open(BytesIO(copy)) as after:
        assert Name.image in after.pages[0].Resources.XObject


def test_new_objects_take_no_number_that_the_file_has_freed():
    before = original(object_stream_mode=ObjectStreamMode.disable)
    with pikepdf.open(BytesIO(before)) as pdf:
        size, root = int(pdf.trailer.Size), pdf.Root.objgen[0]
    previous = int(before.split()[-2])
    freed = b"xref\n0 1\n0000000000 65535 f \n%d 20\n%s" % (size, b"0000000000 00007 f \n" * 20)
    trailer = b"trailer <</Size %d /Root %d 0 R /Prev %d>>\n" % (size + 20, root, previous)
    copy, loss = with_word(before + freed + trailer + b"startxref\n%d\n%%%%EOF" % len(before))
    assert loss is None and "quayside" in PdfiumDocument(BytesIO(copy)).text(1)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda content: b"Received by fax\n" + content, "other data lies before its PDF"),
        (lambda content: content + b"<html>a page</html>", "other data lies after its PDF"),
        (lambda content: content.replace(b"\nxref", b"\n \n% moved\nxrfe"), "it is damaged"),
    ],
)
def test_a_file_that_cannot_be_appended_to_is_written_anew_and_says_so(spoil, why):
    copy, loss = with_word(spoil(original(object_stream_mode=ObjectStreamMode.disable)))
    assert loss.startswith(why) and read_seal(BytesIO(copy)) is None
    assert "quayside" in PdfiumDocument(BytesIO(copy)).text(1)


def test_padding_after_the_end_stays():
    before = original() + bytes(700)
    assert with_word(before)[0].startswith(before)


def test_no_changed_byte_passes_the_seal():
    copy, chance = with_word(original())[0], random.Random(1)
    for at in [*chance.sample(range(len(copy)), 200), *range(len(copy) - 200, len(copy))]:
        assert read_seal(BytesIO(copy[:at] + bytes([copy[at] ^ 1]) + copy[at + 1 :])) is None
    edited = BytesIO(copy + Dictionary().unparse())
    assert read_seal(edited) is None and has_any_seal(edited)


@pytest.mark.parametrize("streams", [ObjectStreamMode.disable, ObjectStreamMode.generate])
def test_a_reference_to_a_missing_object_still_names_none(streams):
    pdf = scan()
    pdf.Root.Outlines, pdf.Root.Lang = pikepdf.Object.parse(b"[1 2]"), "50000 0 R"
    plain = as_file(pdf, object_stream_mode=streams, compress_streams=False).getvalue()
    missing = len(pikepdf.open(BytesIO(plain)).objects) + 3
    before = plain.replace(b"[ 1 2 ]", (b"%d 0 R" % missing).ljust(7))
    copy, loss = with_word(before)
    with pikepdf.open(BytesIO(copy)) as after:
        assert before != plain and loss is None and after.Root.get("/Outlines") is None


def test_a_name_that_is_not_utf_8_stays():
    pdf = scan()
    pdf.pages[0].Resources.Font = pikepdf.Object.parse(b"<</#cb#ce <</Type /Font>> >>")
    before = as_file(pdf).getvalue()
    assert b"/#cb#ce" in with_word(before)[0][len(before) :]
