"""Each extra, with no other beside it. `apple` installs nothing outside macOS."""

import tomllib
from io import BytesIO
from pathlib import Path

import boto3
import pytest
from support.archives import rarred, seven_zipped
from support.containers import docx, scanned_pdf
from support.document_ai import PROCESSOR, DocumentAIServer
from support.outlook import outlook_message, write_pst
from support.scans import as_file, illegible
from support.small_pdfs import put, text_pdf

ROOT = Path(__file__).parents[2]
NOTE = ("a.txt", b"The boathouse")


def pst():
    write_pst(file := BytesIO(), {"Inbox": [outlook_message("Subject", "The boathouse")]})
    return file.getvalue()


KINDS = {
    "tika": lambda: docx("The boathouse"),
    "pst": pst,
    "7z": lambda: seven_zipped(NOTE),
    "rar": lambda: rarred(NOTE),
    "heic": (ROOT / "tests/fixtures/turned_page.heic").read_bytes,
}


def test_every_extra_is_tried():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {extra for extra in extras if extra not in KINDS and f"test_{extra}" not in globals()} == {"apple"}


@pytest.mark.parametrize("extra", KINDS)
def test_a_kind_of_file(extra, installation, tmp_path):
    put(tmp_path / "file", KINDS[extra]())
    assert "boathouse" in installation(tmp_path, extra)("extract", "file", "--format", "markdown")


def test_rapidocr(installation, tmp_path):
    put(tmp_path / "a.pdf", scanned_pdf())
    ocrtriage = installation(tmp_path, "rapidocr")
    ocrtriage("scan", "a.pdf", "--depth", 2)
    assert "rapidocr" in ocrtriage("ocr", "--engine", "rapidocr")
    assert "a.pdf, page 1" in ocrtriage("search", "lighthouse")


def test_parquet(installation, tmp_path):
    put(tmp_path / "a.pdf", text_pdf())
    ocrtriage = installation(tmp_path, "parquet")
    ocrtriage("scan", "a.pdf", "--depth", 2)
    ocrtriage("export", "files.parquet")
    assert (tmp_path / "files.parquet").read_bytes().startswith(b"PAR1")


def test_google(installation, tmp_path):
    put(tmp_path / "in/a.pdf", as_file(illegible()).getvalue())
    ocrtriage = installation(tmp_path, "google")
    with DocumentAIServer() as server:
        ocrtriage.variables["DOCUMENTAI_ENDPOINT"] = server.url
        try:
            ocrtriage("scan", "in", "--depth", 2)
            ocrtriage("ocr", "--cloud", "google", "--google-processor", PROCESSOR, "--max-cost", 1)
        finally:
            server.shutdown()
    assert len(server.accepted) == 1


def test_s3(installation, tmp_path, minio, monkeypatch):
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="wheel")
    client.put_object(Bucket="wheel", Key="a.pdf", Body=text_pdf())
    assert '"SKIP"' in installation(tmp_path, "s3")("scan", "s3://wheel", "--jsonl", "--depth", 2)


def test_broker(installation, tmp_path, redis):
    put(tmp_path / "in/a.pdf", text_pdf())
    ocrtriage = installation(tmp_path, "broker")
    with ocrtriage.start("ocrtriage", "worker", "--broker", redis.url) as worker:
        try:
            assert '"SKIP"' in ocrtriage("scan", "in", "--jsonl", "--depth", 2, "--broker", redis.url)
        finally:
            worker.terminate()
