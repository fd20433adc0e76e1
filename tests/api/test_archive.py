import subprocess
import sys

import pytest
from support.containers import scanned_pdf, zipped
from support.small_pdfs import locked_pdf, put, text_pdf

import ocrtriage
from ocrtriage import Archive, Settings, UsageError, Verdict

QUICK = Settings(ocr_dpi=200, jobs=1)


def test_from_a_folder_to_searchable_text(tmp_path):
    put(tmp_path / "in/plain.pdf", text_pdf())
    scan = put(tmp_path / "in/papers.zip", zipped(("scan.pdf", scanned_pdf())))
    heard = []
    archive = Archive(
        tmp_path / "catalog", settings=QUICK, progress=lambda p: heard.append((p, list(p.files)))
    )
    report = archive.scan(tmp_path / "in")
    assert (report.finished, report.totals.files, report.ocr.waiting) == (True, 3, 1)
    assert sorted(file.path for _, files in heard for file in files) == [
        file.path for file in archive.files()
    ]

    before = archive.search("lighthouse")
    assert (list(before), [gap.number for gap in before.unsearched]) == ([], [1])
    assert archive.estimate().tiers["local"].pages == archive.ocr().pages_read == 1
    assert heard[-1][0][1:4] == (1, 1, "pages")

    after = archive.search("Lighthouse")
    [hit] = after
    assert (hit.path, hit.page, after.total, after.unsearched) == (f"{scan}!/scan.pdf", 1, 1, [])
    assert "lighthouse" in hit.snippet
    assert archive.status().ocr.verified == 1
    [page] = archive.pages("OCR_REQUIRED", text=True)
    assert (page.path, page.text_source, "lighthouse" in page.text) == (hit.path, "ocr", True)
    assert archive.export(tmp_path / "files.csv", verdicts=[Verdict.SKIP])[:2] == (1, "file")


def test_passwords_open_files_whose_text_is_stored_only_on_request(tmp_path):
    path = put(tmp_path / "a.pdf", locked_pdf("sesame"))
    word = ocrtriage.extract(text_pdf()).text.split()[0]
    archive = Archive(tmp_path / "catalog", passwords=["sesame"], settings=QUICK)
    archive.scan(path)
    assert [file.verdict for file in archive.files()] == ["SKIP"]
    assert (archive.search(word).total, archive.search(word, store_protected_text=True).total) == (0, 1)
    assert "sesame" not in repr(vars(archive))


def test_a_wrong_call_says_why(tmp_path):
    archive = Archive(tmp_path / "catalog")
    with pytest.raises(UsageError, match="no catalog"):
        archive.status()
    archive.scan(put(tmp_path / "a.pdf", text_pdf()))
    for call, cause in (
        (lambda: archive.ocr(cloud="tesseract"), "cloud"),
        (lambda: archive.ocr(engine="google"), "engine"),
        (lambda: archive.export(tmp_path / "a", "pdf"), "No format"),
    ):
        with pytest.raises(UsageError, match=cause):
            call()


def test_every_public_name_loads_and_the_import_itself_loads_nothing():
    assert all(getattr(ocrtriage, name) for name in ocrtriage.__all__)
    script = "import sys, ocrtriage; print(sorted({'sqlite3', 'msgspec', 'pikepdf'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
