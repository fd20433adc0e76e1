"""Languages from end to end: found, stored, missing, and wrong in an earlier catalog."""

import json
import zlib

import msgspec
import pytest
from support.languages import TEXTS, as_pdf, sheet
from support.scans import digital

import ocrtriage
from ocrtriage.archive.copies import writing
from ocrtriage.language.tessdata import find_data
from ocrtriage.model.ocr import OcrLine


def add(archive, *languages):
    for language in languages:
        archive.add(f"{language}.pdf", as_pdf(sheet(TEXTS[language] * 2)).read())
    return archive.scan()


def state(archive):
    return json.loads(archive.run("status", "--json").stdout)["ocr"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Tesseract has only what this is called with."""
    (folder := tmp_path / "tessdata").mkdir()
    real = find_data(["eng"])[0]
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))

    def install(*names):
        for name in names:
            (folder / f"{name}.traineddata").symlink_to(real / f"{name}.traineddata")

    return install


def test_each_pages_language_is_stored_exported_and_summed(archive):
    archive.add("native.pdf", digital("The harbour board met on Monday and agreed to mend the roof. " * 2))
    assert "Languages: deu 1, rus 1." in add(archive, "deu", "rus").run("ocr").stdout
    assert archive.find("Kündigung") == [("deu.pdf", 1)]
    pages = map(json.loads, archive.run("export", "--pages", "-").stdout.splitlines())
    assert [page["language"] for page in pages] == ["deu", None, "rus"]
    bulk = map(json.loads, archive.run("export", "--format", "bulk", "-").stdout.splitlines()[1::2])
    assert sorted(page["language"] for page in bulk) == ["deu", "eng", "rus"]


def test_missing_data_is_named_and_its_install_costs_only_those_pages(archive, install):
    install("eng", "osd")
    summary = add(archive, "eng", "deu", "rus").run("ocr").stdout
    assert "1 page in German (deu)" in summary and "tesseract-ocr-deu tesseract-ocr-rus" in summary
    assert (state(archive)["verified"], state(archive)["missing_languages"]) == (1, {"deu": 1, "rus": 1})
    assert "No page was read" in archive.run("ocr").stdout
    assert ocrtriage.Archive(archive.catalog).estimate(cloud="google").tiers["cloud"].pages == 0

    classified = archive.sql("SELECT judged_at FROM analyses")
    install("deu")
    assert archive.scan().sql("SELECT judged_at FROM analyses") == classified
    assert "Read 1 page" in archive.run("ocr").stdout
    assert (state(archive)["verified"], state(archive)["missing_languages"]) == (2, {"rus": 1})


def test_a_scan_classifies_again_only_what_waited_for_a_named_language(archive, install):
    install("deu")
    archive.add_cases("ocr_layer_invisible", "digital_plain")
    assert "tesseract-ocr-eng" in archive.run("scan", archive.folder, "--language", "eng").stderr
    before = archive.sql("SELECT judged_at, verdict FROM analyses ORDER BY sha256")
    install("eng")
    after = archive.scan("--language", "eng").sql("SELECT judged_at, verdict FROM analyses ORDER BY sha256")
    assert [verdict for _, verdict in set(after) - set(before)] == ["SKIP"]


def test_what_an_earlier_version_verified_in_the_wrong_language_is_read_again_with_its_copy(archive):
    copies = archive.root / "copies"
    add(archive, "eng", "deu").run("ocr", "--language", "eng")
    for result, packed in archive.sql("SELECT id, lines FROM ocr_results"):
        lines = msgspec.json.decode(zlib.decompress(packed), type=list[OcrLine])
        earlier = msgspec.json.encode([(line.words, line.angle) for line in lines]).decode()
        earlier = zlib.compress(
            earlier.translate(str.maketrans({"ü": "ii", "ä": "a", "ö": "é", "ß": "B"})).encode()
        )
        archive.sql("UPDATE ocr_results SET lines = ? WHERE id = ?", earlier, result)
    archive.sql("UPDATE ocr_results SET outcome = 'verified', doubt = NULL, page_language = NULL")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "withdraw_disputed", lambda *_: 0)
        archive.run("ocr", "--language", "eng", "--output", copies)
    archive.sql("UPDATE ocr_results SET assessed = 0")
    assert "Kündigung" not in ocrtriage.extract(copies / "deu.pdf", ocr=False).text
    assert "An earlier version verified 2" in archive.run("status").stdout

    assert ocrtriage.Archive(archive.catalog).estimate().tiers["local"].pages == 1
    summary = archive.run("ocr").stdout
    assert "Read 1 page" in summary and "Wrote 1 searchable copy to keep" in summary
    assert "Kündigung" in ocrtriage.extract(copies / "deu.pdf", ocr=False).text
    assert (state(archive)["languages"], state(archive)["unchecked"]) == ({"deu": 1, "eng": 1}, 0)


def test_a_page_that_the_check_of_its_copy_flags_is_not_verified(archive):
    add(archive, "eng").run("ocr")
    [(packed,)] = archive.sql("SELECT lines FROM ocr_results")
    first_line = msgspec.json.decode(zlib.decompress(packed))[:1]
    archive.sql("UPDATE ocr_results SET lines = ?", zlib.compress(msgspec.json.encode(first_line)))
    assert "still need OCR" in archive.run("ocr", "--output", archive.root / "copies").stdout
    assert (state(archive)["verified"], state(archive)["doubts"]) == (0, {"copy_check": 1})


def test_copies_without_tesseract_are_refused_before_any_page_is_read(archive, install):
    failure = add(archive, "eng").run("ocr", "--engine", "rapidocr", "--output", archive.root / "out", code=1)
    assert "Copies are checked with Tesseract's data" in failure.stderr
    assert state(archive)["waiting"] == 1


def test_without_rapidocr_tesseract_reads_alone(archive, monkeypatch):
    monkeypatch.setattr("ocrtriage.recognition.networks.find_spec", lambda name: None)
    assert (
        "pip install"
        in add(archive, "deu").run("ocr", "--engine", "rapidocr", "--language", "deu", code=1).stderr
    )
    assert "1 verified" in archive.run("ocr", "--language", "deu+eng").stdout
