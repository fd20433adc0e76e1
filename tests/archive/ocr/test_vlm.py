import json

import pytest
from support.scans import as_file, digital, joined, scan
from support.vision_model import MODEL, SCRAWL, SCRAWLED, VisionServer, scrawled

import ocrtriage
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.ocr.engines.vlm import KEY_VARIABLE


@pytest.fixture
def server():
    with VisionServer(f"{SCRAWLED}\nPayment was received in full by the trust.") as server:
        server.flags = ("--vlm", server.url, "--vlm-model", MODEL)
        yield server


def uploads(archive):
    rows = map(json.loads, archive.run("export", "--format", "uploads", "-").stdout.splitlines())
    return [(row["path"], row["page"], row["destination"]) for row in rows]


def test_only_complex_pages_leave_once_for_each_model_and_only_when_it_is_named(server, archive, monkeypatch):
    path = archive.add("a.pdf", joined(digital("A private note " * 7), scan(), scrawled()))
    monkeypatch.setenv("OCRTRIAGE_VLM_PROMPT", "Read it.")
    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "60000")
    archive.scan().run("ocr", "--output", archive.root / "copies")
    assert MODEL in archive.run("ocr", "--dry-run", *server.flags).stdout
    assert (server.requests, archive.find("Oxbury")) == ([], [])

    on_record, text = [], server.answer
    server.answer = lambda request: on_record.extend(archive.sql("SELECT page FROM uploads")) or text
    for _ in range(2):
        archive.run("ocr", *server.flags)
    assert ([request.prompt for request in server.requests], on_record) == (["Read it."], [(3,)])
    assert (archive.find("Oxbury"), archive.find("Payment")) == ([("a.pdf", 3)], [])
    assert SCRAWL in ocrtriage.extract(archive.root / "copies/a.pdf", ocr=False).page(3).text

    said = archive.run("ocr", "--vlm", server.url, "--vlm-model", "reader-2").stdout
    assert "Sent 1 page to reader-2.\n" in said
    assert uploads(archive) == [(str(path), 3, f"{server.url}/chat/completions#reader-{n}") for n in (1, 2)]


def test_no_setting_names_a_server(server, archive, monkeypatch):
    archive.add("a.pdf", scrawled())
    monkeypatch.setenv("OCRTRIAGE_VLM", server.url)
    monkeypatch.setenv("OCRTRIAGE_VLM_MODEL", MODEL)
    archive.run("run", archive.folder)
    monkeypatch.chdir(archive.root)
    (archive.root / "ocrtriage.toml").write_text(f'vlm = "{server.url}"\nvlm_model = "{MODEL}"')
    assert "vlm" in archive.run("run", code=2).stderr
    assert server.requests == []


def test_a_refusal_stops_a_run_which_the_next_one_finishes(server, archive, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "sk-dummy")
    archive.add("a.pdf", joined(scrawled(), scrawled()))
    server.refusals = [401]
    said = archive.run("run", archive.folder, *server.flags, code=1).stderr
    assert (KEY_VARIABLE in said, "sk-dummy" in said, len(server.requests)) == (True, False, 1)
    archive.run("run", *server.flags)
    assert archive.find("Oxbury") == [("a.pdf", 1), ("a.pdf", 2)]
    assert (server.requests[-1].authorization, archive.catalog_holds("sk-dummy")) == (
        "Bearer sk-dummy",
        False,
    )


def test_extract_gives_the_words_with_boxes_and_a_catalog_spares_a_second_upload(server, archive):
    path = archive.add("a.pdf", joined(scan(), scrawled()))
    for _ in range(2):
        done = archive.run("extract", path, "--format", "json", *server.flags)
        clear, doubtful = json.loads(done.stdout)["pages"]
        assert (clear["outcome"], doubtful["outcome"]) == ("verified", "low-confidence")
        [word] = [word for word in doubtful["words"] if word["text"] == "Oxbury"]
        assert (word["confidence"], 70 < word["box"][1] < word["box"][3] < 95) == (0.5, True)
        assert "could not be checked" in done.stderr
    assert (len(server.requests), [upload[:2] for upload in uploads(archive)]) == (1, [(str(path), 2)])


def test_extract_keeps_the_local_reading_of_a_failed_page_and_raises_for_a_refusal(server):
    server.refusals, named = [500, 403], {"vlm": server.url, "vlm_model": MODEL}
    page = ocrtriage.extract(as_file(scrawled()), **named).page(1)
    assert ("harbour" in page.text, "HTTP 500" in page.warning) == (True, True)
    with pytest.raises(OcrtriageError, match="HTTP 403"):
        ocrtriage.extract(as_file(scrawled()), **named)
    with pytest.raises(UsageError, match="--no-ocr"):
        ocrtriage.extract(b"", ocr=False, **named)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "go together"),
        (("--vlm-model", " "), "--vlm-model takes"),
        (("--vlm-model", MODEL, "--cloud", "google"), "not both"),
        (("--vlm-model", MODEL, "--max-cost", "5"), "Use --limit"),
    ],
)
def test_bad_usage(server, archive, flags, message):
    archive.add("a.pdf", digital("A note " * 20))
    assert message in archive.scan().run("ocr", "--vlm", server.url, *flags, code=2).stderr
