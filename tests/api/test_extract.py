import io
import json
import pickle

import pikepdf
import pytest
from support import scans
from support.containers import docx, locked_zip, mailed, scanned_image, scanned_pdf, zipped
from support.small_pdfs import CASES, locked_pdf, put, text_pdf

import ocrtriage
from ocrtriage import Settings, Verdict

QUICK = Settings(ocr_dpi=200, jobs=1)


def extract(source, **options):
    return ocrtriage.extract(source, settings=QUICK, **options)


@pytest.fixture(scope="module")
def mixed_bytes():
    return scans.as_file(
        scans.joined(
            scans.digital("Native words stand on the first page"), pikepdf.open(io.BytesIO(scanned_pdf()))
        )
    ).read()


@pytest.mark.parametrize("isolate", [True, False])
def test_only_the_pages_that_need_it_are_recognised(mixed_bytes, isolate):
    document = extract(mixed_bytes, isolate=isolate)
    native, scanned = document.pages
    assert (document.verdict, document.warnings) == (Verdict.PARTIAL, [])
    assert (native.text_source, native.outcome, native.reason) == ("own", None, "text")
    assert (scanned.text_source, scanned.outcome, scanned.language) == ("ocr", "verified", "eng")
    for text in (document.text, document.markdown):
        assert 0 <= text.index("Native words") < text.index("lighthouse")
    with pytest.raises(IndexError):
        document.page(0)


def test_without_ocr_what_is_missing_is_named(mixed_bytes):
    document = extract(mixed_bytes, ocr=False)
    assert (document.page(2).text, document.page(2).outcome) == ("", None)
    assert document.warnings == ["Page 2 needs OCR: a scan with no text behind it"]
    assert document.warnings[0] in document.page(2).markdown


def test_members_of_every_kind_are_read_and_the_unread_are_named():
    inner = zipped(
        ("fax.tif", scanned_image("walrus", "TIFF")),
        ("note.docx", docx("Minutes of May")),
        ("bad.pdf", b"junk"),
    )
    document = extract(mailed(("papers.zip", inner), body="See the papers"))
    [papers] = document.members
    assert [(m.name, m.verdict) for m in papers.members] == [
        ("fax.tif", "OCR_REQUIRED"),
        ("note.docx", "SKIP"),
        ("bad.pdf", "CORRUPT"),
    ]
    for text in (document.text, document.markdown):
        assert all(words in text for words in ("See the papers", "walrus", "Minutes of May"))
    assert document.warnings == ["papers.zip: bad.pdf: Not read: it is not a PDF but text/plain"]


def test_a_bad_file_gets_a_verdict_and_a_password_opens_a_locked_one():
    assert extract(b"%PDF-1.7").verdict == "CORRUPT"
    locked = locked_pdf("sesame")
    assert extract(locked, passwords="sesame").text == extract(text_pdf()).text != ""
    refused = extract(locked)
    assert (refused.verdict, refused.text, refused.error.code) == ("ENCRYPTED", "", "password_needed")


def test_markdown_outlives_the_file_and_a_pickle_holds_no_password(tmp_path):
    path = put(tmp_path / "a.pdf", locked_pdf("sesame"))
    document = extract(path, passwords=["sesame"])
    path.unlink()
    pickled = pickle.dumps(document)
    assert b"sesame" not in pickled
    assert pickle.loads(pickled).markdown == document.markdown
    assert document.text.split()[0] in document.markdown


def test_a_catalog_spares_the_second_reading_and_serves_a_later_scan(archive, monkeypatch):
    path = archive.add("a.zip", zipped(("b.pdf", scanned_pdf())))
    first = extract(path, catalog=archive.catalog)
    monkeypatch.setattr("ocrtriage.document.recognise.recognise_page", None)
    assert extract(path, catalog=archive.catalog, isolate=False) == first
    assert archive.find("lighthouse") == []
    assert archive.scan().find("lighthouse") == [("a.zip!/b.pdf", 1)]


def test_a_catalog_keeps_nothing_that_a_password_protects(archive):
    locked = locked_zip("sesame", ("inner.zip", zipped(("b.pdf", scanned_pdf()))))
    assert "lighthouse" in extract(locked, passwords="sesame", catalog=archive.catalog).text
    assert not archive.catalog_holds("lighthouse")
    assert not archive.catalog_holds("b.pdf")
    assert extract(locked, catalog=archive.catalog).verdict == "ENCRYPTED"


def test_the_command_prints_text_markdown_or_json(cli):
    plain = CASES / "digital_plain.pdf"
    document = extract(plain)
    assert cli("extract", plain).stdout == document.text + "\n"
    assert cli("extract", plain, "--format", "markdown").stdout == document.markdown
    [page] = json.loads(cli("extract", plain, "--format", "json").stdout)["pages"][:1]
    assert (page["page"], page["text"], page["text_source"]) == (1, document.page(1).text, "own")
    assert "Not read: the file is empty" in cli("extract", CASES / "zero_bytes.pdf", code=1).stderr
    assert "is not a file" in cli("extract", "absent.pdf", code=2).stderr


def test_forget_erases_what_extract_kept(archive):
    path = archive.add("minutes.pdf", scanned_pdf())
    extract(path, catalog=archive.catalog)
    assert archive.catalog_holds("lighthouse")
    path.unlink()
    with pytest.raises(ocrtriage.UsageError, match="holds nothing"):
        ocrtriage.Archive(archive.catalog).forget(archive.folder / "mintues.pdf")
    assert ocrtriage.Archive(archive.catalog).forget(path).files == 1
    assert not archive.catalog_holds("lighthouse")


def test_text_is_read_without_a_name_and_is_no_pdf_whatever_the_catalog_knows(archive):
    words = b"The harbour board met on Monday.\n"
    for _ in range(2):
        assert "harbour" in extract(words, catalog=archive.catalog).text
    assert extract(archive.add("invoice.pdf", words), catalog=archive.catalog).verdict == "CORRUPT"


def test_a_kept_reading_has_the_language_that_it_was_read_in(archive):
    scan = scanned_pdf()
    extract(scan, catalog=archive.catalog)
    assert extract(scan, catalog=archive.catalog, language="rus").page(1).language == "eng"


def test_passwords_come_from_the_settings_too_and_outlast_the_caller_s_list(tmp_path):
    locked, passwords = locked_pdf("sesame"), ["sesame"]
    document = extract(locked, passwords=passwords)
    passwords.clear()
    assert document.text.split()[0] in document.markdown
    settings = Settings(password_file=str(put(tmp_path / "passwords", b"sesame\n")))
    assert ocrtriage.extract(locked, settings=settings).text == document.text
