import json
import os
import pty
import random
import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image
from support.document_ai import LINES, PROCESSOR, DocumentAIServer
from support.scans import digital, illegible, joined, picture, scan

import ocrtriage
from ocrtriage.errors import UsageError
from ocrtriage.ocr import engines
from ocrtriage.ocr.engines import EngineError, PageError, google
from ocrtriage.ocr.engines.google import ENDPOINT_VARIABLE, DocumentAI, endpoint_of
from ocrtriage.pdf.document import PdfiumDocument

CLOUD = ("--cloud", "google", "--google-processor", PROCESSOR)


@pytest.fixture
def server(monkeypatch):
    with DocumentAIServer() as server:
        monkeypatch.setenv(ENDPOINT_VARIABLE, server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()
    engines._open.cache_clear()


def test_it_reads_words_and_boxes_after_a_429_and_a_503(server):
    server.refusals = [429, 503]
    lines = DocumentAI(PROCESSOR).read(Image.new("L", (1000, 500)))
    assert tuple(line.text for line in lines) == LINES
    word = lines[0].words[0]
    assert (word.x, word.y, word.width, word.height, word.confidence) == (200, 125, 200, 50, 0.98)
    assert server.requests == 3


@pytest.mark.parametrize("turn", [3, 90, 180])
def test_words_lie_where_they_were_before_the_service_straightened_the_page(server, turn):
    server.turn = turn
    upright = Image.new("L", (1000, 500)).rotate(-turn, expand=True)
    line = DocumentAI(PROCESSOR).read(Image.new("L", (1000, 500)))[0]
    mark = Image.new("L", (1000, 500))
    mark.paste(255, [round(at + way) for way in (-4, 4) for at in (line.words[0].x, line.words[0].y)])
    left, top, right, bottom = mark.rotate(-turn, expand=True).getbbox()
    centre = (left + right) / 2 / upright.width, (top + bottom) / 2 / upright.height
    assert centre == pytest.approx((0.2, 0.25), abs=0.01)
    assert line.angle == pytest.approx(turn, abs=0.1)


def test_its_spacing_is_kept(server):
    server.lines = ("Nov. 27, 2018", "Smith & Co.")
    assert tuple(line.text for line in DocumentAI(PROCESSOR).read(Image.new("L", (99, 99)))) == server.lines


def test_a_slow_reply_fails_its_page_and_only_several_in_a_row_stop_the_uploads(server, monkeypatch):
    engine, image = DocumentAI(PROCESSOR), Image.new("L", (100, 100))
    for errors in ([PageError, PageError], [PageError, PageError, EngineError]):
        assert engine.read(image)
        with monkeypatch.context() as patch:
            patch.setattr(google, "_REQUEST_SECONDS", 0.2)
            for error in errors:
                server.delays = [1]
                with pytest.raises(error):
                    engine.read(image)
        server.delays = []


def test_a_huge_page_is_shrunk_to_the_limits(server):
    noise = Image.frombytes("L", (6500, 6500), random.Random(1).randbytes(6500 * 6500))
    assert DocumentAI(PROCESSOR).read(noise)[0].words[0].x == pytest.approx(0.2 * 6500, abs=1)


@pytest.mark.parametrize(("status", "error"), [(400, PageError), (500, PageError), (403, EngineError)])
def test_other_refusals_are_not_repeated(server, status, error):
    server.refusals = [status]
    with pytest.raises(error, match="not now"):
        DocumentAI(PROCESSOR).read(picture())
    assert server.requests == 1


def test_the_endpoint_is_that_of_the_processors_region_and_never_plain_http(monkeypatch):
    monkeypatch.delenv(ENDPOINT_VARIABLE, raising=False)
    assert endpoint_of(PROCESSOR) == "https://eu-documentai.googleapis.com"
    with pytest.raises(UsageError, match="google_processor"):
        endpoint_of("abc123")
    monkeypatch.setenv(ENDPOINT_VARIABLE, "http://ocr.invalid")
    with pytest.raises(UsageError, match="https"):
        endpoint_of(PROCESSOR)


def test_only_complex_pages_leave_and_only_when_the_cloud_is_named(server, archive, monkeypatch):
    # Empty lines make the page so high that its ink lies under the first word of the stand-in's answer.
    short = scan(("     Covered", *[""] * 4))
    path = archive.add("a.pdf", joined(digital("A private note " * 7), scan(), illegible(), short))
    archive.scan().sql("INSERT INTO labels (sha256, page, answer) SELECT sha256, 4, 'complex' FROM analyses")
    monkeypatch.setenv("OCRTRIAGE_GOOGLE_PROCESSOR", PROCESSOR)
    archive.run("ocr")
    estimate = archive.run("ocr", "--dry-run", *CLOUD).stdout
    assert [line.split()[2::4] for line in estimate.splitlines() if "google" in line] == [["2", "$0.0030"]]
    assert server.requests == 0

    assert "Sent 1 page to google" in archive.run("ocr", *CLOUD, "--max-cost", "0.002").stdout
    archive.run("ocr", *CLOUD)
    archive.run("ocr", *CLOUD)
    with path.open("rb") as file, PdfiumDocument(file) as document:
        expected = [document.render(page, 200, grayscale=True).tobytes() for page in (3, 4)]
    assert [Image.open(BytesIO(sent)).tobytes() for sent in server.accepted] == expected
    assert archive.find("quillwork", "cafe") == [("a.pdf", 3), ("a.pdf", 4)]
    uploads = map(json.loads, archive.run("export", "--format", "uploads", "-").stdout.splitlines())
    assert [(row["path"], row["page"], row["destination"], row["sent_at"][-1]) for row in uploads] == [
        (str(path), page, f"{server.url}/v1/{PROCESSOR}", "Z") for page in (3, 4)
    ]


@pytest.fixture
def costly(server, archive, monkeypatch):
    """Two complex pages, at $6 each."""
    archive.add("a.pdf", scan(*[("one more page",)] * 2))
    archive.scan().sql(
        "INSERT INTO labels (sha256, page, answer) SELECT sha256, number, 'complex' FROM analyses, pages"
    )
    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "6000")
    monkeypatch.setenv("OCRTRIAGE_GOOGLE_PROCESSOR", PROCESSOR)
    return archive


def test_a_large_bill_is_refused_unless_the_user_sets_a_cap(server, costly):
    refusal = costly.run("ocr", *CLOUD, code=2).stderr
    assert "2 pages to the cloud would cost about $12.00" in refusal and "--max-cost" in refusal
    assert "needs --max-cost" in costly.run("ocr", "--dry-run", *CLOUD).stdout
    library = ocrtriage.Archive(costly.catalog, settings=ocrtriage.load_settings())
    with pytest.raises(UsageError, match="max_cost in Python: 12 would"):
        library.ocr(cloud="google")
    assert (server.requests, costly.sql("SELECT * FROM uploads")) == (0, [])
    assert costly.sql("SELECT tier FROM ocr_results") == [("local",)] * 2
    assert library.ocr(cloud="google", max_cost=12).uploads == 2


def test_a_large_bill_is_asked_about_at_a_terminal(server, costly):
    def answered(answer):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        command = [sys.executable, "-m", "ocrtriage", "ocr", *CLOUD, "--catalog", costly.catalog]
        code = subprocess.run(command, stdin=terminal, stderr=terminal, timeout=120).returncode
        os.close(keyboard)
        os.close(terminal)
        return code, len(server.accepted)

    assert answered(b"\n") == (1, 0)
    assert answered(b"y\n") == (0, 2)


def test_a_refused_account_stops_the_uploads(server, archive):
    archive.add("a.pdf", scan(*[("one more page",)] * 4))
    archive.scan().sql(
        "INSERT INTO labels (sha256, page, answer) SELECT sha256, number, 'complex' FROM analyses, pages"
    )
    server.refusals = [403] * 4
    assert "Document AI refuses the work" in archive.run("ocr", *CLOUD, code=1).stderr
    assert server.requests == len(archive.sql("SELECT * FROM uploads")) <= 2


@pytest.mark.skipif(sys.platform != "linux", reason="it traces system calls")
def test_a_default_scan_and_ocr_open_no_network_connection(archive, server):
    archive.add("a.pdf", joined(scan(), illegible()))

    def network_sockets(*arguments):
        trace = archive.root / "trace"
        command = [sys.executable, "-m", "ocrtriage", *arguments, "--catalog", archive.catalog]
        subprocess.run(
            ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", trace, *command],
            env=os.environ | {"OCRTRIAGE_GOOGLE_PROCESSOR": PROCESSOR},
            check=True,
        )
        return trace.read_text().count("AF_INET")

    assert network_sockets("scan", archive.folder) == 0
    assert network_sockets("ocr", "--output", archive.root / "out") == 0
    assert network_sockets("ocr", "--cloud", "google") > 0  # so the trace does see workers' connections
    assert len(server.accepted) == 1
