"""Files that are signed in CMS, such as `.p7m`."""

import base64
import random
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from support.certificates import Certificates
from support.containers import mailed, zipped
from support.looking import held, look, member
from support.small_pdfs import put, text_pdf

import ocrtriage

HARM = Path(__file__).parents[1] / "fixtures" / "harm"
STREAMED = (HARM / "streamed.pdf.p7m").read_bytes()
PDF = text_pdf()


@pytest.fixture(scope="module")
def sign(tmp_path_factory):
    files = Certificates(tmp_path_factory.mktemp("signer"))
    certificate = x509.load_pem_x509_certificate(files.certificate.read_bytes())
    key = serialization.load_pem_private_key(files.key.read_bytes(), None)

    def sign(data, encoding=Encoding.DER):
        builder = pkcs7.PKCS7SignatureBuilder().set_data(data).add_signer(certificate, key, hashes.SHA256())
        return builder.sign(encoding, [pkcs7.PKCS7Options.Binary])

    return sign


@pytest.mark.parametrize("name", ["contract.pdf.p7m", "streamed.pdf.p7m"])
@pytest.mark.parametrize("saved_as", ["a.pdf.p7m", "a.pdf", "a"])
def test_a_signed_pdf_is_a_member_under_any_name(name, saved_as, tmp_path):
    data = (HARM / name).read_bytes()
    result = ocrtriage.inspect(put(tmp_path / saved_as, data), depth=2, isolate=False)
    assert (result.media_type, result.page_count) == ("application/cms", 0)
    assert held(result) == {"content.pdf": "OCR_REQUIRED"}
    assert not result.members[0].result.damaged


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        lambda data: data + bytes(300),
        base64.b64encode,
        lambda data: base64.b64encode(data).rstrip(b"="),
        lambda data: b"\xef\xbb\xbf\r\n" + base64.encodebytes(data).replace(b"\n", b"\r\n"),
        lambda data: b"-----BEGIN CMS-----\n%s-----END CMS-----\n" % base64.encodebytes(data),
    ],
    ids=["der", "padded", "one line", "no equals", "windows", "pem"],
)
def test_the_content_comes_out_byte_for_byte(save, sign):
    for content in (PDF, PDF + bytes(1_100_000)):
        data = save(sign(content))
        assert held(look(data)) == {"content.pdf": "SKIP"}
        assert member(data, "content.pdf") == content


def test_chunks_are_joined_however_they_nest():
    start, end = STREAMED.index(b"\x24\x80") + 2, STREAMED.index(b"%%EOF\n") + 6
    chunks = [b"\x04%c%s" % (len(chunk := PDF[at : at + 100]), chunk) for at in range(0, len(PDF), 100)]
    nested = b"\x24\x80%s\0\0\x24\x81\xcc%s\x04\0%s" % (
        chunks[0],
        chunks[1] + chunks[2],
        b"".join(chunks[3:]),
    )
    data = STREAMED[:start] + nested + STREAMED[end:]
    assert held(look(data)) == {"content.pdf": "SKIP"}
    assert member(data, "content.pdf") == PDF


def test_a_file_that_was_signed_twice_is_opened_twice(sign):
    data = sign(sign(sign(PDF), Encoding.PEM))
    assert look(data).verdict == "SKIP"
    assert member(data, "content", "content", "content.pdf") == PDF


@pytest.mark.parametrize(
    "content", [b"<Invoice>Hargreaves</Invoice>", zipped(("a.pdf", PDF), method=0)], ids=len
)
def test_any_kind_of_content_is_read(content, sign):
    assert held(look(sign(content))) == {"content": "SKIP"}


def test_signed_mail_is_read(sign):
    head = b"From: a@example.org\nTo: b@example.org\nContent-Type: application/pkcs7-mime; name=smime.p7m\n"
    mail = head + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(sign(mailed(("a.pdf", PDF))))
    assert look(mail).verdict == "SKIP"
    assert member(mail, "smime.p7m", "content", "a.pdf") == PDF


def test_a_detached_signature_is_no_container():
    signature = (HARM / "deed.pdf.p7s").read_bytes()
    assert look(signature).media_type == "application/pkcs7-signature"
    assert look(zipped(("a.pdf", PDF), ("a.pdf.p7s", signature))).verdict == "SKIP"


def test_an_encrypted_file_in_base64_does_not_pass_for_text():
    data = base64.encodebytes(bytes.fromhex("308006092a864886f70d010703a080") + bytes(90))
    assert (look(data).verdict, look(data).media_type) == ("UNSUPPORTED", "application/pkcs7-mime")


@pytest.mark.parametrize("encoding", [Encoding.DER, Encoding.PEM])
def test_what_follows_the_signature_is_read(encoding, sign):
    assert member(sign(PDF, encoding) + text_pdf(2), "after-signature") == text_pdf(2)


def test_a_cut_is_named_and_what_remains_is_read(sign):
    data = sign(PDF)
    assert held(look(data[:-40])) == {"content.pdf": "SKIP", "lost-part": "CORRUPT"}
    for cut in (data[:1500], STREAMED[:9000], STREAMED[:-1], base64.b64encode(data)[:1501]):
        assert held(look(cut, depth=2))["lost-part"] == "CORRUPT"


def test_damage_to_the_encoding_gives_a_verdict(sign):
    data, chance = sign(b"The lease is signed."), random.Random(1)
    for _ in range(100):
        spoilt = bytearray(data)
        spoilt[chance.randrange(160)] = chance.choice([0, 0x24, 0x80, 0x84, 0xFF])
        assert look(bytes(spoilt)).verdict != "FAILED"


def test_a_signed_file_is_held_to_the_limits(sign, monkeypatch):
    monkeypatch.setattr("ocrtriage.model.unpack_limits.ORDINARY_RATIO", 0)
    assert look(sign(b"a" * 1_100_000), max_unpacked_mb=1).error.code == "too_large"
