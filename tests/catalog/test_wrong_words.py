"""The words in a page's evidence are stored with it, and protected like the rest of its text."""

import pikepdf
import pytest
from msgspec.structs import replace
from support.containers import locked_zip
from support.reviewing import set_evidence
from support.scans import digital
from support.small_pdfs import put, text_pdf

import ocrtriage
from ocrtriage.catalog.analyses import load_result
from ocrtriage.catalog.database import Catalog
from ocrtriage.jobs import classify
from ocrtriage.model.evidence import Evidence, Pixels, WrongWord
from ocrtriage.model.results import Reason

BOX = (0.1, 0.2, 0.3, 0.25)
WORDS = (WrongWord(BOX, "ligbthouse", "lighthouse"), WrongWord(BOX, "\x0celd"), WrongWord(BOX, "", "名"))
EVIDENCE = Evidence(chars=90, pixels=Pixels(wrong_words=WORDS))


def stored(archive, evidence):
    archive.add("a.pdf", text_pdf())
    sha256 = set_evidence(archive.scan(), "a.pdf", Reason.GARBLED_TEXT, evidence)
    with Catalog(archive.catalog) as catalog:
        return load_result(catalog, sha256).page(1).evidence


def test_they_come_back_from_the_catalog(archive):
    assert stored(archive, EVIDENCE).wrong_words == WORDS


def test_whatever_a_broken_font_gives_can_be_stored_and_stays_short(archive):
    words = (WrongWord(BOX, "a\ud800b\0", "long" * 500),)
    [word] = stored(archive, Evidence(pixels=Pixels(wrong_words=words))).wrong_words
    assert (word.extracts_as, len(word.reads_as)) == ("a\ufffdb\0", 80)


def test_evidence_without_them_is_stored_as_it_always_was(archive):
    assert stored(archive, Evidence(pixels=Pixels(marks=2))).wrong_words == ()
    assert archive.sql("SELECT evidence FROM pages") == [('{"pixels":{"marks":2}}',)]


def test_they_are_erased_when_their_file_is_locked_away(archive):
    stored(archive, EVIDENCE)
    assert archive.catalog_holds("lighthouse")
    original = archive.folder / "a.pdf"
    archive.add("safe.zip", locked_zip("sesame", ("a.pdf", original.read_bytes())))
    original.unlink()
    archive.scan("--password-file", put(archive.root / "passwords", b"sesame"))
    assert not archive.catalog_holds("lighthouse")
    assert archive.sql("SELECT evidence FROM pages") == [('{"chars":90,"pixels":{}}',)]


@pytest.mark.parametrize("name", ["open.pdf", "locked.pdf", "locked.zip"])
def test_a_worker_gives_only_their_boxes_for_a_protected_file(archive, monkeypatch, name):
    def finding_wrong_words(*arguments, classify_file=classify.classify_file, **options):
        result = classify_file(*arguments, **options)
        return replace(result, pages=tuple(replace(page, evidence=EVIDENCE) for page in result.pages))

    monkeypatch.setattr(classify, "classify_file", finding_wrong_words)
    archive.add("open.pdf", text_pdf())
    archive.add("locked.pdf", digital("Lease"), encryption=pikepdf.Encryption(user="sesame", owner="owner"))
    archive.add("locked.zip", locked_zip("sesame", ("a.pdf", text_pdf())))
    result = ocrtriage.inspect(archive.folder / name, passwords=["sesame"], isolate=False)
    page = (result.members[0].result if result.members else result).page(1)
    assert page.evidence.wrong_words == (WORDS if name == "open.pdf" else (WrongWord(BOX),) * 3)
