"""The generator in benchmarks/: accuracy figures are only as good as its labels."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium
import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
LINE = "The harbour master counted %d ships before the evening tide turned against them"


@pytest.fixture
def truth(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("generated.truth")


@pytest.mark.parametrize(
    ("before", "after", "words", "letters"),
    [
        ("Oﬃce, café", "office cafe\u0301", 0, 0),
        ("un café noir", "un caf´e noir", 1, 4),
        ("to be or to go", "tobe or to og", 3, 6),
        ("in 1984", "in 1934", 1, 4),
        ("किताब", "कताब", 1, 5),
        ("今日は晴れ", "今日 は\r\n晴れ", 0, 0),
        ("今日は晴れ", "今日ぱ晴れ", 2, 4),
    ],
)
def test_words_count_as_they_would_be_typed(truth, before, after, words, letters):
    lost = truth.words(before) - truth.words(after)
    assert (lost.total(), truth.letters(lost)) == (words, letters)


def write_source(path, line):
    pdf = pikepdf.new()
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name.Courier}
    for number in range(6):
        page = pdf.add_blank_page()
        page.Resources = pikepdf.Dictionary(Font={"/F": font})
        lines = "".join(f"({line % (100 * number + row)}) Tj T* " for row in range(14))
        page.Contents = pdf.make_stream(f"BT /F 10 Tf 14 TL 60 700 Td {lines} ET".encode())
    pdf.save(path, deterministic_id=True)


def text_of(path, page):
    with pdfium.PdfDocument(path) as document:
        return document[page - 1].get_textpage().get_text_range()


def make(sources, out, part):
    command = [sys.executable, BENCHMARKS / "make_pages.py", sources, "--out", out, "--part", part]
    subprocess.run([*command, "--pages", "8", "--jobs", "1"], capture_output=True, check=True)
    return [json.loads(line) for line in (out / "labels.jsonl").read_text().splitlines()]


def test_labels_are_true_and_repeatable_and_parts_share_no_file(truth, tmp_path):
    (sources := tmp_path / "sources").mkdir()
    for number in range(12):
        write_source(sources / f"sound{number}.pdf", f"{LINE} {number}")
        write_source(
            sources / f"spaced{number}.pdf", f"t h e h a r b o u r m a s t e r counted %d ships {number}"
        )
    pytest.importorskip("pycld2", reason="the labels need it, and it has no wheel for some platforms")
    tune, unseen = make(sources, tmp_path / "tune", "tune"), make(sources, tmp_path / "unseen", "unseen")

    assert make(sources, tmp_path / "again", "tune") == tune
    assert not {label["source"] for label in tune} & {label["source"] for label in unseen}
    assert all("sound" in label["source"] for label in tune + unseen)
    assert {bool(label["needs_ocr"]) for label in tune + unseen} == {True, False}
    for part, labels in (("tune", tune), ("unseen", unseen)):
        for label in labels:
            before = truth.words(text_of(tmp_path / label["source"], label["page"]))
            lost = before - truth.words(text_of(tmp_path / part / label["file"], 1))
            assert truth.letters(lost) == label["wrong_letters"]
            assert truth.letters(lost) >= 60 if label["needs_ocr"] else not lost
