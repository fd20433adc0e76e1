import base64
import csv
import hashlib
import json
import os
from pathlib import Path

import pyarrow.parquet
import pytest
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.archive.exports.formats import parquet
from ocrtriage.archive.exports.formats.csv import cell
from ocrtriage.archive.exports.output import replacing

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def rows(cli):
    put("in/=1+1.pdf", text_pdf(pages=2))
    put(os.fsdecode(b'in/caf\xe9 "a",b\x1b[2J.pdf'), SCAN)
    put("in/broken é.pdf", b"")
    cli.scan("in")
    return cli.rows()


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_format_has_the_same_files_and_pages(cli, rows, monkeypatch):
    monkeypatch.setattr(parquet, "ROWS_PER_GROUP", 2)
    scanned = rows['in/caf\\xe9 "a",b\x1b[2J.pdf']
    assert base64.b64decode(scanned["path_base64"]).endswith(b'/in/caf\xe9 "a",b\x1b[2J.pdf')
    assert (
        scanned.items()
        >= {
            "schema_version": 1,
            "sha256": hashlib.sha256(SCAN).hexdigest(),
            "size": len(SCAN),
            "verdict": "OCR_REQUIRED",
            "page_count": 2,
            "pages_needing_ocr": [1, 2],
            "error": None,
        }.items()
    )
    for flags in ([], ["--pages"]):
        for name in ("out.jsonl", "out.PARQUET", "out.csv"):
            assert f"Wrote {4 if flags else 3}" in cli("export", name, *flags).stderr
        lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
        table = pyarrow.parquet.read_table("out.PARQUET").to_pylist()
        for row in table:
            if "judged_at" in row:
                row["judged_at"] = f"{row['judged_at']:%Y-%m-%dT%H:%M:%SZ}"
        assert table == lines
        assert [(row["path"], row["verdict"]) for row in read_csv("out.csv")] == [
            (row["path"].replace("\x1b", r"\x1b"), row["verdict"]) for row in lines
        ]
    assert [(row["page"], row["needs_ocr"]) for row in lines] == [
        (1, False),
        (2, False),
        (1, True),
        (2, True),
    ]


def test_filters_and_wrong_calls(cli, rows):
    assert (
        len(cli.rows("--verdict", "skip, corrupt"))
        == len(cli.rows("--verdict=SKIP", "--verdict=CORRUPT"))
        == 2
    )
    cli("export", "bad.csv", "--verdict", "CORRUPT")
    assert [(row["error_code"], row["confidence"]) for row in read_csv("bad.csv")] == [("empty", "")]
    cli("export", "none.parquet", "--verdict", "FAILED")
    assert "verdict" in pyarrow.parquet.read_table("none.parquet").column_names
    for arguments, message in [
        (("a.csv", "--verdict", "SKIPPED"), "not one of SKIP"),
        (("a.xlsx",), "Give --format"),
        (("in", "--format", "csv"), "is a folder"),
        (("a.jsonl", "--format", "manifest", "--pages"), "does not apply"),
        (("in/=1+1.pdf", "--format", "csv"), "does not overwrite"),
        (("ocrtriage-catalog/catalog.sqlite", "--format", "csv"), "does not overwrite"),
        (("a.csv", "--catalog", "elsewhere"), "There is no catalog"),
    ]:
        assert message in cli("export", *arguments, code=2).stderr
    assert cli.rows() == rows


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-1", "@cmd", " =1"])
def test_a_formula_stays_text(text):
    assert cell(text) == "'" + text


def test_a_failed_export_leaves_the_old_file(tmp_path):
    out = put(tmp_path / "a.csv", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(out, overwrite=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(out, b"old")]
