"""An output replaces an empty file or an earlier output, and anything else only with --overwrite."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.containers import docx, mailed, scanned_image
from support.small_pdfs import CASES, put, text_pdf

from ocrtriage.compat import pdf2md

pytestmark = pytest.mark.usefixtures("recorded_readings")

WRITERS = [
    ("export", "out.csv"),
    ("export", "out.csv", "--pages"),
    ("export", "out.parquet"),
    ("export", "out.parquet", "--pages"),
    ("export", "out.jsonl"),
    ("export", "out.jsonl", "--pages"),
    ("export", "out.jsonl", "--format=manifest"),
    ("export", "out.jsonl", "--format=bulk"),
    ("status", "--html", "out.html"),
]
USERS_FILES = [
    b"name,amount\r\nrent,12\r\n",
    b"\xef\xbb\xbfpath,verdict\r\n/a.pdf,SKIP\r\n",
    b"<!doctype html><title>Annual report</title>",
    b'{"path":"/a.pdf"}\n',
    b'{"schema_version":1,"sha256":"ab","note":"mine"}\n',
    b'{"index":{"_index":"mine","_id":"1"}}\n{"a":1}\n',
    b"PAR1 is a kind of golf score",
    (CASES / "junk_before_header.pdf").read_bytes(),
    mailed(),
    docx("Lease"),
    scanned_image(kind="GIF"),
]


@pytest.fixture(autouse=True)
def _scanned(cli):
    cli.scan(put("in/a.pdf", text_pdf()))


def test_a_users_file_is_replaced_only_on_request(cli):
    for content in USERS_FILES:
        out = put("in/files.csv", content)
        for command in (("export", out), ("status", "--html", out)):
            assert "--overwrite" in cli(*command, code=2).stderr
        assert out.read_bytes() == content
        cli("export", out, "--overwrite")
        assert b"a.pdf" in out.read_bytes()
    assert sorted(os.listdir("in")) == ["a.pdf", "files.csv"]


def test_every_output_is_known_again_even_as_a_copy(cli):
    for command in WRITERS:
        [name] = (word for word in command if word.startswith("out."))
        put(name, b"")
        cli(*command)
        shutil.copyfile(name, "copy")
        cli("export", "copy", "--format=csv", "--verdict=FAILED")
        Path("copy").unlink()
        Path(name).unlink()


def test_an_output_that_was_edited_is_the_users(cli):
    cli("export", "out.csv")
    edited = put("out.csv", Path("out.csv").read_bytes() + b'"checked by hand"\r\n').read_bytes()
    cli("export", "out.csv", code=2)
    assert Path("out.csv").read_bytes() == edited


@pytest.mark.parametrize(
    "command", [("status", "--html", "out/r.html"), ("export", "out", "--format=markdown")]
)
def test_a_document_that_an_editor_saved_as_a_new_file_is_the_users(cli, command):
    cli(*command)
    [path] = Path("out").iterdir()
    written = path.read_bytes()
    unchecked = b"".join(line for line in written.splitlines(keepends=True) if b"checksum" not in line)
    for content in (written + b"A note", written.replace(b"page", b"leaf"), unchecked):
        put("saved", content).replace(path)
        cli(*command, code=2 if command[0] == "status" else 1)
        assert path.read_bytes() == content
    put("saved", written).replace(path)
    cli.scan(put("in/b.pdf", text_pdf()))
    cli(*command)
    assert path.read_bytes() != written


def test_a_picture_and_markdown_are_guarded_too(cli):
    photo, notes = put("photo.png", scanned_image()), put("notes.md", b"# Mine")
    cli("explain", "in/a.pdf", "--image", photo, code=2)
    assert pdf2md.main(["in/a.pdf", "notes.md"]) == 1
    assert pdf2md.main(["in/a.pdf", "in/a.pdf", "--overwrite"]) == 1
    assert (photo.read_bytes(), notes.read_bytes()) == (scanned_image(), b"# Mine")
    assert pdf2md.main(["in/a.pdf", "notes.md", "--overwrite"]) == pdf2md.main(["in/a.pdf", "notes.md"]) == 0
    assert "tenant" in notes.read_text()


@pytest.mark.parametrize("format_name", ["sidecars", "markdown"])
def test_an_edited_file_in_an_exported_folder_is_neither_replaced_nor_removed(cli, format_name):
    cli("export", "out", "--format", format_name)
    [path] = Path("out").iterdir()
    path.write_text("my notes")
    for _ in range(2):
        assert "were left" in cli("export", "out", "--format", format_name, code=1).stderr
        assert path.read_text() == "my notes"
        cli.scan(put("in/a.pdf", text_pdf(1)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_kill_leaves_no_part_behind():
    script = (
        "import os, pathlib; from ocrtriage.archive.exports.output import replacing\n"
        "with replacing(pathlib.Path('in/out.csv')) as file: file.write(b'half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert os.listdir("in") == ["a.pdf"]
