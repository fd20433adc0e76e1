"""Mail as programs really save it."""

import base64
import binascii
import struct
from io import BytesIO

import pytest
from msgspec.structs import replace
from support.compound_files import compound_file
from support.containers import mailed
from support.looking import held, look, member, opened, words
from support.outlook import BODY, as_bytes, outlook_message, tagged, tnef, write_pst
from support.small_pdfs import text_pdf

from ocrtriage.model.properties import MailFields

PDF = text_pdf() + bytes(9)  # trailing zeros belong to the file
MAIL = mailed(("a.pdf", PDF))
HEAD = b"From: clerk@example.org\nTo: board@example.org\n"
UUENCODED = b"begin 644 a.pdf\n%s`\nend\n" % b"".join(
    binascii.b2a_uu(PDF[at : at + 45], backtick=True) for at in range(0, len(PDF), 45)
)
PGP = b"-----BEGIN PGP MESSAGE-----\n\nkgdoXSV4rPshC9bI\n-----END PGP MESSAGE-----\n"
FIELDS = MailFields(
    sender="Clerk <clerk@example.org>",
    to=("Board <board@example.org>",),
    bcc=('"Audit, Internal" <audit@example.org>',),
    subject="Grüße",
    date="2024-01-01T10:00:00+00:00",
    message_id="<1@example.org>",
)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "data",
    [
        b'%-10d\n%s<?xml version="1.0"?><plist></plist>' % (len(MAIL), MAIL),
        b"Microsoft Mail Internet Headers Version 2.0\n" + MAIL,
        b">From - Sat Apr 12 2025 15:59:28\n" + MAIL,
        b"Saved by a program that nobody knows\n" + MAIL,
        MAIL.replace(b"\n--==", b"\n--XX", 2).replace(b"\n--XX", b"\n--==", 1),
        MAIL.replace(b"\n--==", b"\n--XX", 1),
        HEAD + b"\nSee this.\n\n" + UUENCODED,
        b"A note.\n" + UUENCODED,
    ],
    ids=["emlx", "exchange", "quoted", "unknown", "boundary", "first boundary", "uu", "uu in text"],
)
def test_an_attachment_is_found(data, line_end):
    data = data.replace(b"\n", line_end)
    assert held(look(data))["a.pdf"] == "SKIP"
    assert member(data, "a.pdf") == PDF
    assert "JVBER" not in words(data) and "plist" not in words(data)


@pytest.mark.parametrize(
    "separator",
    [b"From \n", b"From - Sat Apr 12 2025 15:59:28\n", b"From a@b Mon Jan  5 1:00 2015\n>From x\n"],
)
def test_a_mailbox_is_cut_at_its_separators_alone(separator):
    first = mailed(("a.pdf", PDF), body="\nFrom here at 10:30 on,\nall is well.\n\nFrom now on\nNote: this")
    result = look(separator + first + b"\n" + separator + MAIL)
    assert [held(mail.result) for mail in result.members] == [{"a.pdf": "SKIP"}] * 2


@pytest.mark.parametrize(
    ("data", "part", "verdict"),
    [
        (MAIL[: MAIL.index(b"attached.") + 10], "lost-part", "CORRUPT"),
        (MAIL.replace(b"boundary=", b"bound="), "lost-part", "CORRUPT"),
        (MAIL.replace(b"MIME-Version:", b"MIME Version", 1), "lost-part", "CORRUPT"),
        (HEAD + b"Content-Transfer-Encoding: base64\n\nQUJDR", "lost-part", "CORRUPT"),
        (HEAD + b"\n" + UUENCODED[:200] + b"\n", "a.pdf", "CORRUPT"),
        (HEAD + b"\n" + PGP, "part-1.asc", "UNSUPPORTED"),
        (mailed(("encrypted.asc", PGP)), "encrypted.asc", "UNSUPPORTED"),
        (mailed(("a.p7m", bytes.fromhex("308006092a864886f70d010703a080"))), "a.p7m", "UNSUPPORTED"),
        (
            HEAD + b"Content-Type: image/png; name=a.png\nX-Apple-Content-Length: 9\n\n",
            "a.png",
            "UNSUPPORTED",
        ),
    ],
    ids=["cut", "no boundary", "headers", "base64", "uu", "inline pgp", "pgp", "s/mime", "partial emlx"],
)
def test_what_a_mail_hides_or_has_lost_is_named(data, part, verdict):
    result = look(data)
    assert (result.verdict, held(result)[part]) == ("PARTIAL", verdict)
    assert "clerk@example.org" in words(data)


def test_a_detached_signature_hides_nothing():
    signed = "308006092a864886f70d010702a0803080020101310b300906052b0e03021a0500308006092a864886f70d010701"
    assert look(mailed(("smime.p7s", bytes.fromhex(signed + "0000a082")))).verdict == "SKIP"
    assert look(mailed(("smime.p7m", bytes.fromhex(signed + "a0802480")))).verdict == "PARTIAL"


@pytest.mark.parametrize(
    ("label", "code_page", "codec", "text"),
    [
        ("windows-874", 874, "cp874", "รายงาน"),
        ("iso-8859-8-i", 38598, "iso8859-8", "חוזה"),
        ("gb2312", 54936, "gb18030", "朱镕基𠀀"),
        ("ks_c_5601-1987", 51949, "cp949", "똠방각하"),
        ("x-sjis", 932, "cp932", "①契約書"),
        ("iso-2022-jp", 50220, "iso2022_jp", "ご確認"),
        ("x-euc-jp", 51932, "euc_jp", "添付"),
        ("iso-2022-kr", 50225, "iso2022_kr", "계약서"),
        ("iso-8859-1", 28591, "cp1252", "“5 €”"),
    ],
)
def test_a_character_set_is_known_by_its_label_and_by_its_number(label, code_page, codec, text):
    raw, name = text.encode(codec), label.encode()
    word = b"=?%s?B?%s?=" % (name, base64.b64encode(raw))
    mail = HEAD + b"Subject: %s\nContent-Type: text/plain; charset=%s\n\n%s" % (word, name, raw)
    assert words(mail).endswith(f"Subject: {text}\n\n{text}")
    attached = HEAD + b'Content-Type: image/png; name="%s.png"\n\n' % word
    assert list(held(look(attached))) == [f"{text}.png"]
    assert words(msg({0x3FDE0003: code_page, 0x10130102: b"<p>%s</p>" % raw})) == text


def msg(message):
    def tree(item, header):
        numbers, streams = bytes(header), {}
        for key, value in tagged(item):
            if key & 0xFFFF in (0x03, 0x40):
                numbers += struct.pack("<I4x8s", key, as_bytes(value))
            else:
                streams[f"__substg1.0_{key:08X}"] = (
                    tree(value, 24) if isinstance(value, dict) else as_bytes(value)
                )
        for kind, name in (("recipients", "recip"), ("attachments", "attach")):
            streams |= {
                f"__{name}_version1.0_#{n:08X}": tree(one, 8) for n, one in enumerate(item.get(kind, ()))
            }
        return streams | {"__properties_version1.0": numbers}

    return compound_file(tree(message, 32))


def pst(*messages, **options):
    write_pst(file := BytesIO(), {"In/Out": messages}, **options)
    return file.getvalue()


def out_of_a_pst(message):
    [name] = held(look(store := pst(message)))
    assert name.startswith("In%2FOut/message-")
    return member(store, name)


@pytest.mark.parametrize("saved", [msg, tnef, out_of_a_pst])
def test_outlook_keeps_a_mails_fields_its_attachments_and_what_it_forwards(saved):
    forwarded = outlook_message("Inner", "The medlar", ("b.pdf", PDF))
    data = saved(outlook_message("Grüße", "The quince", ("Übergabe.pdf", PDF * 30), ("Fw", forwarded)))
    assert opened(data).properties(()).mail == FIELDS
    assert "Bcc: " + FIELDS.bcc[0] in words(data) and words(data).endswith("The quince")
    attached, inner = held(look(data))
    assert member(data, attached) == PDF * 30 and attached == "Übergabe.pdf"
    assert member(data, inner, "b.pdf") == PDF
    assert opened(member(data, inner)).properties(()).mail == replace(FIELDS, subject="Inner")


def test_mime_keeps_a_mails_fields():
    properties = opened(
        b"From: Clerk <clerk@example.org>\nTo: Board\n <board@example.org>\n"
        b'Bcc: "Audit, Internal" <audit@example.org>\n'
        b"Subject: =?utf-8?q?Gr=C3?= =?utf-8?q?=BC=C3=9Fe?=\nDate: Mon, 1 Jan 2024 10:00:00 +0000\n"
        b"Message-ID: <1@example.org>\n\n"
    ).properties(())
    assert (properties.title, properties.date, properties.mail) == ("Grüße", FIELDS.date, FIELDS)


def test_a_contact_shows_its_fields():
    assert "030 5550" in words(msg({0x001A001F: "IPM.Contact", 0x3A08001F: "030 5550", BODY: "Note"}))


def test_a_store_that_is_cut_or_damaged_is_never_skip():
    message = outlook_message("Papers", "The quince", ("a.pdf", PDF))
    assert held(look(tnef(message)[:-50]))["lost-part"] == "CORRUPT"
    store = pst(message, outlook_message("More", "The medlar"))
    assert look(store[:-600]).verdict == "CORRUPT"
    damaged = store.replace(b"\xec\xbc", b"\0\0", 1)  # the heap of the first message's attachment
    assert list(held(look(damaged)).values()) in (["CORRUPT", "SKIP"], ["PARTIAL", "SKIP"])


def test_a_mailbox_of_classic_mac_os_is_cut_too():
    data = (b"From a@b Mon Jan  5 1:00 2015\n" + MAIL + b"\n").replace(b"\n", b"\r") * 2
    assert [held(mail.result) for mail in look(data).members] == [{"a.pdf": "SKIP"}] * 2


def test_no_line_of_a_memo_or_a_footer_is_lost():
    memo = "From: Clerk\nTo: Board\nDate: Michaelmas\nRe: Übernahme\n\nThe quince"
    assert words(memo.encode("cp1252")).split() == memo.split()
    assert words(MAIL + b"Sent to the medlar list\n").endswith("medlar list")


def test_a_message_that_has_lost_something_says_so():
    message = outlook_message("Papers", "The quince", ("a.pdf", PDF))
    whole, letter = tnef(message), HEAD + b"\nThe quince is ripe"
    at = whole.index(b"\x02\x02\x90")  # its attachment starts here
    for data in (
        whole.replace(b"endobj", b"ENDOBJ"),
        whole[:at] + bytes(20) + whole[at + 20 :],
        msg({BODY: "The quince", 0x0E070003: 0x10}),
        b"%d\n%s" % (len(letter), letter[:-5]),
        pst(message, spare_bytes=512)[:-512],
    ):
        assert held(look(data))["lost-part"] == "CORRUPT"


def test_a_stream_that_is_cut_short_is_damage():
    data = msg({BODY: "The quince " * 1000})
    longer = data.replace(struct.pack("<Q", 22_000), struct.pack("<Q", 22_000 + 4096))
    assert (look(data).verdict, look(longer).verdict) == ("SKIP", "CORRUPT")
