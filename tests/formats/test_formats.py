"""What each kind of container gives up."""

import base64
import struct
import zipfile
import zlib
from io import BytesIO

import pikepdf
import pytest
from support.compound_files import compound_file, outlook_tree
from support.containers import (
    docx,
    locked_zip,
    mailed,
    message,
    portfolio,
    scanned_image,
    scanned_pdf,
    zipped,
)
from support.looking import held, look, words
from support.scans import as_file
from support.small_pdfs import text_pdf

import ocrtriage

SCAN, PICTURE = scanned_pdf(), scanned_image()
SOUND = b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0" + bytes(40)


@pytest.mark.parametrize(
    ("members", "verdict"),
    [
        ([], "SKIP"),
        ([("a.pdf", text_pdf()), ("folder/", b""), ("a.wav", SOUND), ("empty", b"")], "SKIP"),
        ([("a.pdf", text_pdf()), ("__MACOSX/._a.pdf", b"\0\x05\x16\x07" + bytes(40))], "SKIP"),
        ([("a.pdf", SCAN), ("a.wav", SOUND)], "OCR_REQUIRED"),
        ([("a.pdf", SCAN), ("b.pdf", text_pdf())], "PARTIAL"),
        ([("a.pdf", text_pdf()), ("b.pdf", b"<html>Not found</html>")], "PARTIAL"),
        ([("a.pdf", text_pdf()), ("b.cab", b"MSCF" + bytes(40))], "PARTIAL"),
        ([("a.zip", locked_zip("secret", ("a.pdf", text_pdf())))], "PARTIAL"),
    ],
)
def test_a_container_is_skip_only_if_nothing_in_it_could_hide_a_scan(members, verdict):
    assert look(zipped(*members, method=zipfile.ZIP_STORED)).verdict == verdict


def test_awkward_names_lose_nothing():
    names = [
        "a.pdf",
        "a.pdf",
        "a (2).pdf",
        "../../b.pdf",
        "x.zip!/c.pdf",
        "dir\\d.pdf",
        "M_ller.pdf",
        "B__r.pdf",
    ]
    entries = [zipfile.ZipInfo(name) for name in [*names, "??.pdf"]]
    unicode_path = b"\x01" + struct.pack("<I", zlib.crc32(b"??.pdf")) + "契約.pdf".encode()
    entries[-1].extra = struct.pack("<HH", 0x7075, len(unicode_path)) + unicode_path
    data = zipped(*((entry, text_pdf(number)) for number, entry in enumerate(entries)))
    result = look(data.replace(b"M_ller", b"M\x81ller").replace(b"B__r", "Bär".encode()))
    assert list(held(result)) == [
        *("a.pdf", "a (3).pdf", "a (2).pdf", "../../b.pdf", "x.zip%21/c.pdf", "dir/d.pdf"),
        *("Müller.pdf", "Bär.pdf", "契約.pdf"),
    ]
    assert len({member.sha256 for member in result.members}) == len(entries)
    assert result.verdict == "SKIP"


def test_damage_costs_only_what_it_touches():
    data = zipped(("a.pdf", text_pdf(7)), ("b.pdf", SCAN), method=zipfile.ZIP_STORED)
    assert held(look(data.replace(b"number 7", b"number 8"))) == {"a.pdf": "CORRUPT", "b.pdf": "OCR_REQUIRED"}
    assert look(data[:-200]).verdict == "CORRUPT"


def test_a_locked_zip_opens_with_its_password():
    data = locked_zip("sésame", ("a.pdf", SCAN))
    assert look(data, passwords=["wrong"]).verdict == "ENCRYPTED"
    opened = look(data, passwords=["wrong", "sésame"])
    assert (opened.verdict, opened.needed_password) == ("OCR_REQUIRED", True)


def test_a_portfolio_is_not_judged_by_its_cover_sheet():
    data = portfolio(("a.pdf", text_pdf(1)), ("more.pdf", portfolio(("b.pdf", SCAN))))
    result = ocrtriage.inspect(data)
    assert (result.verdict, result.pages_needing_ocr) == ("PARTIAL", ())
    assert held(result) == {"a.pdf": "SKIP", "more.pdf": "PARTIAL"}
    detection = ocrtriage.detect_pdf_type(data)
    assert (detection.pdf_type, detection.ocr_recommended) == ("mixed", True)
    plain = ocrtriage.detect_pdf_type(portfolio(("a.pdf", text_pdf(1))), isolate=False)
    assert (plain.pdf_type, plain.ocr_recommended) == ("text_based", False)


def test_a_locked_pdf_gives_up_its_attachments():
    data = portfolio(("a.pdf", SCAN), encryption=pikepdf.Encryption(user="open", owner="own"))
    assert held(look(data, passwords=["open"])) == {"a.pdf": "OCR_REQUIRED"}


def test_a_file_pinned_to_a_page_is_a_member():
    pdf = pikepdf.open(BytesIO(text_pdf()))
    pinned = pikepdf.AttachedFileSpec(pdf, SCAN, filename="pinned.pdf").obj
    note = pikepdf.Dictionary(Subtype=pikepdf.Name.FileAttachment, Rect=[0, 0, 9, 9], FS=pinned)
    pdf.pages[0].Annots = [note, note]
    assert held(look(as_file(pdf).getvalue())) == {"pinned.pdf": "OCR_REQUIRED"}


@pytest.mark.parametrize(
    "resave", [bytes, lambda data: data.replace(b"\n", b"\r\n"), lambda data: b"\xef\xbb\xbf\n" + data]
)
def test_mail_gives_its_words_and_all_its_other_parts(resave):
    mail = message(body="See the HTML.", subject="Grüße")
    inline = f'<img src="data:image/png;base64,{base64.b64encode(PICTURE).decode()}">'
    mail.add_alternative(f"<style>p {{}}</style><p>The <b>qu</b>ince &amp; the medlar</p>{inline}", "html")
    mail.add_attachment(SCAN, "application", "pdf")
    mail.add_attachment(SCAN, "application", "pdf", filename="Übergabe.pdf")
    mail.add_attachment(message(("a.pdf", SCAN)))
    data = resave(mail.as_bytes())
    assert held(look(data)) == {
        "picture-1.png": "OCR_REQUIRED",
        "part-2.pdf": "OCR_REQUIRED",
        "Übergabe.pdf": "OCR_REQUIRED",
        "part-4.eml": "PARTIAL",
    }
    assert words(data).endswith("Subject: Grüße\n\nThe quince & the medlar\nSee the HTML.")


def test_pictures_in_text_formats_are_found():
    digits = base64.encodebytes(PICTURE)
    signed = b'Content-Type: multipart/signed; boundary="b"\n\n--b\nContent-Type: image/png\n'
    for data in (
        signed + b"Content-Transfer-Encoding: base64\n\n%s\n--b--\n" % digits,
        b'<svg xmlns="http://www.w3.org/2000/svg"><image href="data:image/png;base64,%s"/></svg>' % digits,
        b'<html><body><img src="data:image/png;base64,%s"></body></html>' % digits,
    ):
        assert list(held(look(zipped(("file", data))).members[0].result).values()) == ["OCR_REQUIRED"]


def test_every_message_of_a_mailbox_is_read():
    start = b"From clerk@example.org Mon Jan  5 10:00:00 2015\n"
    data = start + mailed(body="From here on, all is well.") + start + mailed(("a.pdf", SCAN))
    assert held(look(data)) == {"message-1.eml": "SKIP", "message-2.eml": "PARTIAL"}


def test_outlook_gives_legacy_text_and_a_stable_hash_to_a_forwarded_message():
    inner = outlook_tree("Inner", "Text", [("a.pdf", SCAN)])
    data = compound_file(
        outlook_tree("Тема", "Письмо", [("Скан.png", PICTURE), ("Fw", inner)], code_page=1251)
    )
    assert words(data) == "Subject: Тема\n\nПисьмо"
    assert held(look(data)) == {"Скан.png": "OCR_REQUIRED", "Fw.eml": "PARTIAL"}
    assert look(data) == look(data)


def test_a_document_needs_ocr_for_a_pasted_scan():
    assert look(docx("Only words")).verdict == "SKIP"
    assert look(docx("", PICTURE)).verdict == "OCR_REQUIRED"
    assert look(docx("Words beside it", PICTURE)).verdict == "PARTIAL"


def test_a_long_document_is_not_cut():
    assert words(docx(("lease " * 1000 + "\n") * 100 + "medlar")).endswith("medlar")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("lease " * 3000 + "Grüße", "utf-8"),
        ("MZ is where a program starts", "utf-8-sig"),
        ('<?xml version="1.0"?><cut>short', "utf-8"),
        ("Grüße", "cp1252"),
        ("Name;Ort\n" + "Müller;Köln;0,50\nWeiß;Nürnberg;39,50\n" * 15, "cp1252"),
        ("Договор аренды подписан в понедельник", "cp1251"),
        ("Viele Grüße aus München", "utf-16"),
    ],
    ids=range(7),
)
def test_plain_text_is_read_as_it_was_written(text, encoding):
    assert words(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_after_a_byte_order_mark_half_a_character_does_not_garble_the_rest(encoding):
    line = "Договор аренды подписан"
    found = words(f"{line} \ud83d {line}".encode(encoding, "surrogatepass"))
    assert found.startswith(line)
    assert found.endswith(line)


def test_a_locked_or_broken_document_says_so():
    assert look(compound_file({"EncryptionInfo": b"1", "EncryptedPackage": b"2"})).verdict == "ENCRYPTED"
    assert look(zipped(("[Content_Types].xml", "<"), ("word/document.xml", "<"))).verdict == "CORRUPT"


def test_rtf_gives_up_its_pictures():
    picture = rb"{\*\shppict{\pict{\*\blipuid 00ff}\pngblip\picw900 %s}}" % PICTURE.hex("\n", 40).encode()
    result = look(rb"{\rtf1\ansi Words %s{\nonshppict{\pict\wmetafile8 0100}}}" % picture)
    assert (result.verdict, held(result)) == ("PARTIAL", {"picture-1.png": "OCR_REQUIRED"})


def test_old_office_files_give_up_their_pictures_and_embedded_files():
    from ocrtriage.formats.compound import compound_parts

    record = b"\x00\x6e\x1e\xf0" + struct.pack("<I", 17 + len(PICTURE)) + bytes(16) + b"\xff" + PICTURE
    pieces = [record[start : start + 2000] for start in range(0, len(record), 2000)]
    workbook = b"".join(struct.pack("<HH", 0x3C if i else 0xEB, len(p)) + p for i, p in enumerate(pieces))
    for tree in ({"Data": b"before" + record + b"after"}, {"Workbook": workbook}):
        parts = compound_parts(BytesIO(compound_file(tree | {"Pool": {"CONTENTS": SCAN}})))
        assert {part.name: part.open().read() for part in parts} == {
            "picture-1.png": PICTURE,
            "Pool/CONTENTS": SCAN,
        }


@pytest.mark.parametrize(
    "rest",
    [
        "Subject: Grüße\n\nlease".encode("cp1252"),
        "Subject: Grüße\n\nlease".encode(),
        b"Content-Type: text/plain; charset=utf-7\n\nGr+APwA3w-e +2AA- lease",
    ],
)
def test_the_words_of_an_oddly_encoded_mail_can_be_stored(rest):
    text = words(b"From: clerk@example.org\nTo: board@example.org\n" + rest)
    assert "Grüße".encode() in text.encode()
