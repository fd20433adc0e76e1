import hashlib
import json
import os
from pathlib import Path

import pytest
from support.command import verdicts
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.model.locations import Entry, NoticeKind
from ocrtriage.sources.manifests import list_manifest

HASH = hashlib.sha256(SCAN).hexdigest()


def write(path, *rows):
    return put(path, "".join(json.dumps(row) + "\n" for row in rows).encode())


def listed(path):
    return list(list_manifest(bytes(path)))


def test_how_it_was_saved_changes_nothing(tmp_path):
    put(tmp_path / "é.pdf", SCAN)
    clean = write(tmp_path / "clean.jsonl", {"path": "é.pdf", "sha256": HASH, "size": len(SCAN)})
    row = f'{{"note": [1], "size": "{len(SCAN)}", "path": "./e\u0301.pdf", "sha256": "{HASH.upper()}"}}'
    saved = put(tmp_path / "saved.jsonl", f"\ufeff\r\n  {row}\r\n \t\r\n".encode())
    [entry] = listed(clean)
    assert (entry.uri, entry.stated_sha256) == (bytes(tmp_path / "é.pdf"), HASH)
    assert listed(saved) == [entry]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a.pdf", "not one JSON object"),
        (b'["a.pdf"]', "Expected `object`"),
        (b'{"name": "a.pdf"}', "`path`"),
        (b'{"path": ""}', "empty"),
        (b'{"path": "a\\u0000"}', "NUL"),
        (b'{"path": "caf\xe9"}', "not UTF-8"),
        (b'{"path": "a", "sha256": "abc"}', "64 hexadecimal"),
        (b'{"path": "a", "size": -1}', "size"),
        (b'{"path": "s3://bucket"}', "s3://bucket/key"),
        (b'{"path": "https://example.invalid/a.pdf"}', "URL"),
        pytest.param(b"[" * 100_000, "while decoding", id="deep"),
        pytest.param(b" " * (17 << 20), "longer than 16 MB", id="long"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, line, cause):
    before, fault, after = listed(put(tmp_path / "m.jsonl", b'{"path": "a"}\n\n%s\n{"path": "b"}' % line))
    assert (type(before), fault.kind, type(after)) == (Entry, NoticeKind.BAD_ROW, Entry)
    assert fault.message.startswith("line 3: ")
    assert cause in fault.message


def test_utf_16_is_named(tmp_path):
    [fault] = listed(put(tmp_path / "m.jsonl", '{"path": "a"}\n'.encode("utf-16")))
    assert "UTF-16" in fault.message


def test_the_rest_runs_beside_rows_that_are_wrong(cli):
    for number, name in enumerate(["good", "other-hash", "other-size"]):
        put(f"files/{name}.pdf", text_pdf(number))
    write(
        "lists/m.jsonl",
        {"path": "../files/good.pdf"},
        {"file": "x"},
        {"path": "../files/other-hash.pdf", "sha256": HASH},
        {"path": str(Path("files/other-size.pdf").absolute()), "size": 1},
        {"path": "../files/absent.pdf"},
    )
    assert "lists/m.jsonl, line 2: " in cli("scan", "lists/m.jsonl", code=1).stderr
    assert {path: row["error"] and row["error"]["code"] for path, row in cli.rows().items()} == {
        "files/good.pdf": None,
        "files/other-hash.pdf": "mismatch",
        "files/other-size.pdf": "mismatch",
        "files/absent.pdf": "not_found",
    }


def test_a_judged_hash_is_not_read_and_what_was_read_outweighs_it(cli):
    put("a.pdf", SCAN)
    put("b.pdf", text_pdf().ljust(len(SCAN)))
    cli.scan("a.pdf")
    write("m.jsonl", {"path": "b.pdf", "sha256": HASH})
    assert verdicts(cli.scan("m.jsonl")) == {"b.pdf": "OCR_REQUIRED"}
    assert "read" not in cli.counts()
    assert verdicts(cli.scan("b.pdf")) == {"b.pdf": "SKIP"}
    assert cli.scan("m.jsonl", code=1)["b.pdf"]["error"]["code"] == "mismatch"


def test_an_exported_manifest_scans_to_the_same_rows(cli):
    put(os.fsdecode(b"in/caf\xe9.pdf"), SCAN)
    put("in/line\nbreak.pdf", text_pdf())
    put("in/notes.txt", b"notes")
    first = cli.scan("in")
    cli("export", "out/m.jsonl", "--format", "manifest")
    second = cli.scan("out/m.jsonl", "--catalog", "second")
    assert {path: row | {"judged_at": 0} for path, row in second.items()} == {
        path: row | {"judged_at": 0} for path, row in first.items()
    }
