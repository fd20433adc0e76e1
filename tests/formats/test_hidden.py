"""Words and scans that a reader sees, and that lie where a plain reading does not look."""

import base64
import json
import struct
from email.message import EmailMessage

import compressed_rtf
import pytest
from support.containers import scanned_pdf
from support.looking import held, look, member, opened, words
from support.outlook import outlook_message, tnef

from ocrtriage.text.markdown.documents import document_page

SCAN = scanned_pdf()
IN_ONE_LINE, IN_LINES = base64.b64encode(SCAN).decode(), base64.encodebytes(SCAN).decode()


def rtf_object(name, data):
    package = b"\2\0%s\0%s\0\0\0\3\0\2\0\0\0x\0%s%s" % (name, name, struct.pack("<I", len(data)), data)
    fields = b"".join(struct.pack("<I", len(field)) + field for field in (b"Package\0", b"", b"", package))
    return rb"{\rtf1\ansi Deed {\object\objemb{\*\objdata %s}}\par}" % (bytes(8) + fields).hex().encode()


@pytest.mark.parametrize(
    "text",
    [
        f'<?xml version="1.0"?><invoice><scan name="a.pdf">{IN_ONE_LINE}</scan>Regards</invoice>',
        json.dumps({"scan": IN_LINES, "end": "Regards"}).replace("/", r"\/"),
        "BEGIN:VCALENDAR\r\nATTACH;ENCODING=BASE64:JV\r\n "
        + IN_LINES[2:-1].replace("\n", "\r\n ")
        + "\r\nX:Regards",
        "You wrote:\n> " + IN_LINES.replace("\n", "\n> ") + "\nRegards",
        f'<p>Regards<img src="data:application/octet-stream;base64,{IN_ONE_LINE.replace("+", "%2B")}">',
    ],
    ids=["xml", "json", "calendar", "quoted", "html"],
)
def test_a_scan_in_base64_is_found_wherever_it_lies(text):
    assert held(look(text.encode())) == {"picture-1.pdf": "OCR_REQUIRED"}
    assert member(text.encode(), "picture-1.pdf").startswith(SCAN)
    assert "Regards" in words(text.encode()) and len(words(text.encode())) < 200


@pytest.mark.parametrize(
    "data",
    [
        json.dumps({"city": "Łódź"}).encode(),
        b'<?xml version="1.0"?><body city="&#321;&#243;d&#378;"/>',
        '<?xml version="1.0" encoding="ISO-8859-2"?><a>Łódź</a>'.encode("iso-8859-2"),
        "BEGIN:VCARD\r\nNOTE:In\\nŁó\r\n dź\r\nEND:VCARD".encode(),
        b"<!-- saved --><span>&Lstrok;<o:p></o:p>&oacute;d&zacute;</span>",
        '<html><input value="Łódź"><input type="password" value="secret">'.encode(),
        ("1;Smith;London\n" * 2000 + "2;Łukasz Żółć;Łódź\n" * 5).encode("cp1250"),
        "To: a\nSubject: x\nContent-Type: text/plain; format=flowed; delsp=yes\n\nŁó \ndź".encode(),
        "From: a@example.org\nSender: Łódź <b@example.org>\nMessage-ID: <1>\nSubject: x\n\nText".encode(),
    ],
    ids=range(9),
)
def test_a_word_is_read_as_it_is_shown(data):
    assert "Łódź" in words(data) and "secret" not in words(data)


@pytest.mark.parametrize("codec", ["cp1252", "mac_roman", "cp850"])
def test_each_of_excels_kinds_of_csv_is_read(codec):
    assert words("PK001;Müller;Köln;Gebühr für März".encode(codec)) == "PK001;Müller;Köln;Gebühr für März"


def test_html_mail_keeps_its_words_beside_a_longer_plain_body_and_its_structure():
    mail = EmailMessage()
    mail["From"] = "clerk@example.org"
    mail.set_content("View this online at https://example.org/" + "x" * 40)
    mail.add_alternative("<h1>Termination</h1>", "html")
    page = opened(mail.as_bytes()).text_page(1)
    assert "Termination" in page.text and "online" in page.text
    assert document_page(1, *page).markdown.startswith(
        "From: clerk@example.org\n\n# Termination\n\nView this"
    )


def test_a_file_that_was_pasted_into_rich_text_is_found():
    rtf = rtf_object(b"scan.pdf", SCAN)
    assert held(look(rtf)) == {"scan.pdf": "OCR_REQUIRED"} and member(rtf, "scan.pdf") == SCAN
    message = outlook_message("Deed", "The same words, without the file")
    message[0x10090102] = compressed_rtf.compress(rtf, compressed=False)
    assert held(look(tnef(message))) == {"scan.pdf": "OCR_REQUIRED"}


def test_the_notes_of_rich_text_are_words_of_their_own():
    rtf = rb"{\rtf1\ansi Damages{\*\footnote\pard Smith} due{\*\annotation\pard Check}\par}"
    assert sorted(words(rtf).split()) == ["Check", "Damages", "Smith", "due"]
