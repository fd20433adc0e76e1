"""Classifying without Tesseract or a compiler, and with Poppler."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pikepdf import Name
from PIL import Image
from support.pages import Pages
from support.small_pdfs import CASES, locked_pdf

import ocrtriage
from ocrtriage import Reason, Settings, Verdict
from ocrtriage.detect.identity import is_compiled
from ocrtriage.language.lexicon import lexicon_of
from ocrtriage.language.wordlist import word_list

CROSS_CHECK = Settings(cross_check=True)
BLUE, RED = "#2166ac", "#d7191c"


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    lexicon_of.cache_clear()
    word_list.cache_clear()
    yield
    lexicon_of.cache_clear()
    word_list.cache_clear()  # or later tests would find no list either


@pytest.mark.usefixtures("no_tesseract")
@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("digital_plain", Reason.TEXT),
        ("digital_cyrillic", Reason.TEXT),
        ("photo_only", Reason.PICTURE),
        ("scan_jpeg", Reason.SCANNED),
        ("font_private_use", Reason.GARBLED_TEXT),
        ("scan_layer_top_fifth", Reason.BAD_OCR_LAYER),
        ("font_wrong_letters", Reason.UNCERTAIN),
        ("scan_layer_misread", Reason.UNCERTAIN),
        ("ocr_layer_invisible", Reason.UNCERTAIN),
    ],
)
def test_without_tesseract_what_needs_reading_is_uncertain(name, reason):
    result = ocrtriage.inspect(CASES / f"{name}.pdf", isolate=False)
    assert reason in {page.reason for page in result.pages}
    assert bool(result.pages_awaiting_probe) == (reason is Reason.UNCERTAIN)


def test_a_scan_without_tesseract_says_so_and_is_made_again_with_it(cli, monkeypatch, tmp_path):
    shutil.copy(CASES / "ocr_layer_invisible.pdf", "a.pdf")
    with monkeypatch.context() as patch:
        patch.setenv("TESSDATA_PREFIX", str(tmp_path))
        first = subprocess.run(
            [sys.executable, "-m", "ocrtriage", "scan", "a.pdf", "--jsonl"], capture_output=True, text=True
        )
    second = subprocess.run(
        [sys.executable, "-m", "ocrtriage", "scan", "a.pdf", "--jsonl"], capture_output=True, text=True
    )
    assert [json.loads(run.stdout)["verdict"] for run in (first, second)] == ["OCR_REQUIRED", "SKIP"]
    assert "tesseract-ocr" in first.stderr
    assert "tesseract-ocr" not in second.stderr


def test_uncompiled_sources_give_the_same_evidence_and_scan_says_so(tmp_path):
    assert is_compiled()
    package = Path(ocrtriage.__file__).parent
    shutil.copytree(package, tmp_path / "ocrtriage", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    names = ["text_in_forms", "font_wrong_letters", "outlines_paragraph", "scan_ccitt", "scan_inline_image"]
    paths = [str(CASES / f"{name}.pdf") for name in names]
    script = "import sys, ocrtriage\nfor path in sys.argv[1:]: print(ocrtriage.inspect(path, isolate=False))"

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, *arguments],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )

    assert run("-c", script, *paths).stdout.splitlines() == [
        str(ocrtriage.inspect(path, isolate=False)) for path in paths
    ]
    assert "compile" in run("-m", "ocrtriage", "scan", paths[0]).stderr


@pytest.mark.parametrize(
    "name", ["digital_plain", "digital_arabic", "acroform_filled", "ocr_layer_invisible"]
)
def test_poppler_agrees_with_sound_pages(name):
    result = ocrtriage.inspect(CASES / f"{name}.pdf", isolate=False, settings=CROSS_CHECK)
    assert result.verdict is Verdict.SKIP
    assert result.page(1).evidence.cross_check.shared_letters > 20


def test_text_that_is_printed_twice_is_no_disagreement():
    twice = Pages().text().text(at=(60.3, 70))
    assert twice.classify(settings=CROSS_CHECK).verdict is Verdict.SKIP


def test_a_page_on_which_the_extractors_differ_is_uncertain():
    pages = Pages().text().new_page().text()
    layer = pages.pdf.make_indirect({"/Type": Name.OCG, "/Name": "Draft"})
    pages.pdf.Root.OCProperties = {"/OCGs": [layer], "/D": {"/OFF": [layer]}}
    name = pages.page.add_resource(layer, Name.Properties)
    pages.page.contents_add(f"/OC {name} BDC\n".encode(), prepend=True)
    pages.draw("EMC")
    assert pages.classify().verdict is Verdict.SKIP
    assert [page.reason for page in pages.classify(settings=CROSS_CHECK).pages] == [
        Reason.TEXT,
        Reason.UNCERTAIN,
    ]


def test_poppler_is_not_given_the_password(monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: commands.append(command) or run(command, **options)
    )
    result = ocrtriage.inspect(
        locked_pdf("hunter2"), isolate=False, passwords=["hunter2"], settings=CROSS_CHECK
    )
    assert result.verdict is Verdict.SKIP
    assert commands
    assert "hunter2" not in str(commands)


@pytest.mark.parametrize(
    ("name", "colours"),
    [
        ("digital_plain", set()),
        ("scan_ccitt", {BLUE, RED}),
        ("slides_with_photos", {BLUE}),
    ],
)
def test_explain_draws_the_evidence(cli, name, colours):
    cli("explain", CASES / f"{name}.pdf", "--page", "1", "--image", "out.png")
    with Image.open("out.png") as image:
        drawn = {"#{:02x}{:02x}{:02x}".format(*colour) for _, colour in image.getcolors(1 << 24)}
    assert drawn & {BLUE, RED} == colours
