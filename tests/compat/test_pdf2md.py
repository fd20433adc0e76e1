import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pdf_inspector
import pikepdf
import pytest
from support import layouts
from support.small_pdfs import CASES

INFO = "title author subject keywords creator producer creation_date mod_date"
KEYS = f"""pdf_type page_count has_text processing_time_ms markdown_length ocr_recommended pages_needing_ocr
    ocr_reasons_by_page is_complex pages_with_tables pages_with_columns has_encoding_issues {INFO}
    markdown""".split()
SHORT_KEYS = [key for key in KEYS if key not in ("has_text", "markdown_length", "markdown")]
ITEM_KEYS = """text page x y width height rotation font font_size is_bold is_italic fill_color stroke_color
    item_type mcid"""


@pytest.fixture(scope="module")
def locked(save):
    return save(layouts.text_pages("Secretariat"), encryption=pikepdf.Encryption(user="-tïde", owner="other"))


def test_json(pdf2md, report):
    found = pdf2md(report, "--json").json
    assert list(found) == KEYS
    assert (found["pdf_type"], found["page_count"], found["has_text"]) == ("text_based", 3, True)
    assert (found["is_complex"], found["pages_with_tables"], found["pages_with_columns"]) == (True, [2], [3])
    assert (found["ocr_recommended"], found["has_encoding_issues"]) == (False, False)
    assert found["processing_time_ms"] > 0


def test_the_length_is_in_bytes(pdf2md):
    found = pdf2md(CASES / "digital_cyrillic.pdf", "--json").json
    assert found["markdown_length"] == len(found["markdown"].encode()) > len(found["markdown"])


def test_default_raw_and_json_give_the_same_markdown(pdf2md, report):
    default, raw = pdf2md(report), pdf2md("--raw", report)
    assert default.out == raw.out == pdf2md(report, "--raw", "--json").json["markdown"]
    assert default.err.startswith("Type: TEXT-BASED")
    assert raw.err == ""


def test_the_output_file_is_written_only_in_the_default_mode(pdf2md, report):
    for flag in ("--json", "--raw", "--detect-only", "--analyze", "--items-json"):
        pdf2md(report, "out.md", flag)
    assert not Path("out.md").exists()
    assert pdf2md(report, "out.md").out == ""
    assert Path("out.md").read_text() == pdf2md(report, "--raw").out


def test_an_output_file_that_must_not_or_cannot_be_written(pdf2md, report):
    shutil.copy(report, "second.pdf")
    assert "does not overwrite" in pdf2md(report, "second.pdf", code=1).err
    assert Path("second.pdf").read_bytes() == report.read_bytes()
    assert "cannot be written" in pdf2md(report, "second.pdf/out.md", code=1).err


def test_a_scan_stops_before_extraction(pdf2md, scan):
    ran = pdf2md(scan, "--json")
    assert ran.out.endswith('"markdown":null}\n')
    assert '"ocr_recommended":true,"pages_needing_ocr":[1,2,3]' in ran.out
    assert (ran.json["has_text"], ran.json["markdown_length"]) == (False, 0)
    for words in (("out.md",), ("--raw",)):
        ran = pdf2md(scan, *words, code=2)
        assert ran.out == ""
        assert "--ocr auto" in ran.err
    assert not Path("out.md").exists()


@pytest.mark.parametrize(
    ("flags", "tables"), [(["--detect-only"], []), (["--analyze"], [2]), (["--analyze", "--detect-only"], [])]
)
def test_detect_only_and_analyze(pdf2md, report, flags, tables):
    found = pdf2md(report, "--json", *flags).json
    assert (list(found), found["pages_with_tables"]) == (SHORT_KEYS, tables)
    ran = pdf2md(report, "--raw", *flags)
    assert (ran.out, "Pages with tables: 2" in ran.err) == ("", bool(tables))


def test_detect_only_exits_0_for_a_scan(pdf2md, scan):
    assert pdf2md(scan, "--detect-only").err == "Type: SCANNED (3 pages)\nPages needing OCR: 1-3\n"
    assert pdf2md(scan, "--detect-only", "--json", "--sample-pages", 2).json["pages_sampled"] == 2


@pytest.mark.parametrize(
    ("selection", "pages"), [("1,3", "13"), ("3, 1-2,2", "123"), ("2-99999999999", "23")]
)
def test_pages_and_select_pages(pdf2md, report, selection, pages):
    markdown = pdf2md("--pages", report, "--raw", "--select-pages", selection).out
    assert re.findall(r"<!-- Page (\d) -->", markdown) == list(pages)
    assert ("Harbour" in markdown, "Aurora" in markdown) == ("1" in pages, "2" in pages)


@pytest.mark.parametrize("selection", ["0", "3-1", "x", "", "1,", "-2", "9"])
def test_a_bad_selection(pdf2md, report, selection):
    assert "pages" in pdf2md(report, "--select-pages", selection, code=1).err


def test_compact(pdf2md, report):
    assert "." * 40 in pdf2md(report, "--raw").out
    assert "Appendix... 12" in pdf2md(report, "--raw", "--compact").out


def test_password(pdf2md, locked):
    assert pdf2md(locked, "--json", code=1).out == '{"error":"PDF is encrypted"}\n'
    assert pdf2md(locked, "--password", "wrong", code=1).err == "Error: PDF is encrypted\n"
    assert "--password is not text" in pdf2md(locked, "--password", "\udcff", code=1).err
    assert "# Secretariat" in pdf2md(locked, "--password", "-tïde").out
    assert pdf2md(locked, "--password", "other", "--items-json").json["items"][0]["text"] == "Secretariat"


def test_the_equals_form_is_not_understood_nor_echoed(pdf2md, locked):
    err = pdf2md(locked, "--password=-tïde", code=1).err
    assert "Ignored the unknown option --password=..." in err
    assert "tïde" not in err


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_no_network_and_no_decrypted_copy(locked, tmp_path):
    command = [Path(sysconfig.get_path("scripts"), "pdf2md"), locked, "--raw", "--password", "-tïde"]
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-y",
        "-o",
        tmp_path / "trace",
        "-e",
        "trace=network,write",
    ]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    ran = subprocess.run([*trace, *command], capture_output=True, check=False, env=environment)
    if ran.stderr.startswith(b"strace: "):
        pytest.skip("tracing is not allowed here")
    calls = (tmp_path / "trace").read_text()
    assert b"# Secretariat" in ran.stdout
    assert "AF_INET" not in calls
    written = re.findall(r"write\(\d+<([^>]*)>.*, (\d+)", calls)
    assert any(target.startswith("pipe:") for target, _ in written)
    # Python tries the temporary folder with four bytes. A memfd is memory, not a disk.
    assert all(
        int(size) <= 4 for target, size in written if target.startswith("/") and "memfd:" not in target
    )


def test_items_json(pdf2md, report):
    found = pdf2md(report, "--items-json", "--detect-only", "--select-pages", 1).json
    assert list(found) == ["total_items", "pages_needing_ocr", "items"]
    first, *_, link = items = found["items"]
    assert (found["total_items"], {item["page"] for item in items}) == (len(items), {1})
    assert (list(first), list(link)) == (ITEM_KEYS.split(), [*ITEM_KEYS.split(), "url"])
    assert (link["item_type"], link["url"], link["x"], link["y"]) == ("link", layouts.URL, 70, 556)
    theirs = pdf_inspector.extract_text_with_positions(str(report))[0]
    for key, value in first.items():
        assert value == pytest.approx(getattr(theirs, key), abs=0.5), key


@pytest.mark.parametrize(("name", "kind"), [("digital_logo", "image"), ("acroform_filled", "form_field")])
def test_other_items(pdf2md, name, kind):
    items = pdf2md(CASES / f"{name}.pdf", "--items-json").json["items"]
    assert any(item["item_type"] == kind and item["width"] > 0 for item in items)


def test_garbled_text_is_no_item_and_an_encoding_issue(pdf2md):
    path = CASES / "font_private_use.pdf"
    found = pdf2md(path, "--items-json").json
    assert found["pages_needing_ocr"] == [2]
    assert 2 not in {item["page"] for item in found["items"]}
    assert pdf2md(path, "--json").json["has_encoding_issues"] is True


@pytest.mark.parametrize("words", [(), ("-h",), ("--help",), ("a.pdf", "--password"), ("a", "b", "c")])
def test_help_and_bad_usage(pdf2md, words):
    ran = pdf2md(*words, code=1)
    assert ran.out == ""
    assert "Usage: pdf2md" in ran.err


def test_failures(pdf2md):
    assert pdf2md("absent.pdf", code=1).err.startswith("Error: IO error: absent.pdf: ")
    for flag in ("--json", "--items-json"):
        assert pdf2md(CASES / "truncated.pdf", flag, code=1).json == {"error": "Invalid PDF structure"}
