import hashlib
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.small_pdfs import CASES, SCAN, locked_pdf, text_pdf

import ocrtriage
from ocrtriage import Reason, Settings, Verdict

both_ways = pytest.mark.parametrize("isolate", [True, False])


def workers():
    return {child for child in psutil.Process().children() if "ocrtriage.workers.child" in child.cmdline()}


@both_ways
def test_every_kind_of_source_gives_the_same_result(isolate):
    path = CASES / "scan_after_digital_cover.pdf"
    data = path.read_bytes()
    expected = ocrtriage.inspect(path, depth=2, isolate=False)
    assert (expected.verdict, expected.page(1).reason) == ("PARTIAL", Reason.TEXT)
    assert expected.pages_needing_ocr == tuple(range(2, expected.page_count + 1))
    assert (expected.sha256, expected.size) == (hashlib.sha256(data).hexdigest(), len(data))
    with path.open("rb") as file:
        file.read(10)
        for source in (str(path), data, bytearray(data), memoryview(data), io.BytesIO(data), file):
            assert ocrtriage.inspect(source, depth=2, isolate=isolate) == expected
        assert not file.closed


@both_ways
def test_a_bad_pdf_gets_a_verdict(isolate):
    for data in (b"", b"<html>", b"%PDF-1.7\nnothing more"):
        result = ocrtriage.inspect(data, isolate=isolate)
        assert (result.verdict, result.pages, bool(result.error.message)) == (Verdict.CORRUPT, (), True)


@both_ways
def test_passwords(isolate):
    locked = locked_pdf("sesame")
    assert ocrtriage.inspect(locked, isolate=isolate, passwords=["no", "sesame"]).needed_password
    assert ocrtriage.inspect(locked, isolate=isolate, passwords="sesame").verdict == "SKIP"
    assert ocrtriage.inspect(locked, isolate=isolate).verdict == "ENCRYPTED"


@both_ways
def test_depth_2_flags_what_depth_3_looks_at(isolate):
    pages = [
        ocrtriage.inspect(CASES / "photo_only.pdf", depth=depth, isolate=isolate).page(1) for depth in (2, 3)
    ]
    assert [(page.needs_ocr, page.layer) for page in pages] == [(True, 2), (False, 3)]


def test_a_sample_names_its_pages():
    result = ocrtriage.inspect(text_pdf(pages=9), sample=3)
    assert (result.page_count, [page.number for page in result.pages]) == (9, [1, 5, 9])
    with pytest.raises(IndexError):
        result.page(2)


def test_a_wrong_call_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        ocrtriage.inspect(tmp_path / "absent.pdf")
    with pytest.raises(TypeError, match="binary"):
        ocrtriage.inspect(io.StringIO("%PDF-"))
    for wrong in ({"depth": 4}, {"sample": 0}, {"language": "eng deu"}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            ocrtriage.inspect(SCAN, **wrong)


def test_a_file_of_many_blocks_reaches_the_child_whole():
    padded = text_pdf().replace(b"startxref", b" " * (3 << 20) + b"startxref")
    assert ocrtriage.inspect(padded) == ocrtriage.inspect(padded, isolate=False)


def test_the_child_is_reused_and_replaced_when_it_dies():
    own, before = Settings(stall_seconds=121), workers()
    assert ocrtriage.inspect(text_pdf(), settings=own).verdict == "SKIP"
    [child] = workers() - before
    ocrtriage.inspect(text_pdf(), settings=own)
    assert workers() - before == {child}
    child.kill()
    assert ocrtriage.inspect(text_pdf(), settings=own).verdict == "SKIP"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as pool:
        counts = pool.map(lambda pages: ocrtriage.inspect(text_pdf(pages=pages)).page_count, range(1, 30))
    assert list(counts) == list(range(1, 30))


def test_a_plain_script_needs_no_main_guard_loads_no_parser_and_may_fork(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys, ocrtriage\n"
        "def judge(): print(ocrtriage.inspect(sys.argv[1]).verdict, flush=True)\n"
        "judge()\n"
        "if not os.fork(): sys.exit(judge())\n"
        "os.wait(); judge()\n"
        "print({'pikepdf', 'pypdfium2', 'pyarrow', 'click', 'sqlite3'} & set(sys.modules))\n"
    )
    command = [sys.executable, "-W", "ignore", script, os.fspath(CASES / "digital_plain.pdf")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.stdout.split(), done.stderr) == (["SKIP", "SKIP", "SKIP", "set()"], "")
