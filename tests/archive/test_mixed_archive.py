"""A scanned page is found wherever it hides."""

import json
import os
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pypdfium2
import pytest
from support.compound_files import compound_file, outlook_tree
from support.containers import (
    docx,
    lines_with,
    locked_zip,
    mailed,
    portfolio,
    saved,
    scanned_image,
    scanned_pdf,
    zipped,
)
from support.reviewing import serve
from support.scans import picture

NESTED = "mail.eml!/scans.zip!/a.pdf"


def nested_mail():
    return mailed(("scans.zip", zipped(("a.pdf", scanned_pdf("lighthouse")))), body="About the quince tree")


def text_of(path):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path)]


def test_search_finds_scans_in_mail_portfolios_images_and_documents(archive):
    pages = [picture(lines_with(word)).point(lambda v: 255 * (v > 128), "1") for word in ("dock", "orchard")]
    archive.add("mail.eml", nested_mail()).chmod(0o600)
    archive.add("folio.pdf", portfolio(("../../deed.pdf", scanned_pdf("granary"))))
    archive.add("fax.tif", saved(pages[0], "TIFF", pages[1], compression="group4", dpi=(200, 200)))
    archive.add("pasted.docx", docx("", scanned_image("chapel")))
    archive.add("beside.docx", docx("Notes on the walnut tree", scanned_image("chapel")))
    inner = outlook_tree(
        "Inner", "About the medlar tree", [("n" * 300 + ".jpg", scanned_image("forge", "JPEG"))]
    )
    archive.add("note.msg", compound_file(outlook_tree("Outer", "See below", [("Fw", inner)])))
    archive.scan().run("ocr", "--output", copies := archive.root / "copies")

    assert archive.find("lighthouse") == [(NESTED, 1)]
    assert archive.find("granary") == [("folio.pdf!/../../deed.pdf", 1)]
    assert archive.find("orchard") == [("fax.tif", 2)]
    assert archive.find("chapel") == [
        (f"{name}.docx!/word/media/image1.png", 1) for name in ("beside", "pasted")
    ]
    assert archive.find("forge") == [(f"note.msg!/Fw.eml!/{'n' * 300}.jpg", 1)]
    assert archive.find("quince") == [("mail.eml", 1)]
    assert archive.find("walnut") == [("beside.docx", 1)]
    assert archive.find("medlar") == [("note.msg!/Fw.eml", 1)]
    assert "Every page of every file was searched" in archive.run("search", "quince").stdout

    assert "lighthouse" in text_of(copies / NESTED)[0]
    assert "orchard" in text_of(copies / "fax.tif.pdf")[1]
    assert "granary" in text_of(copies / "folio.pdf!/%%2E%2E/%%2E%2E/deed.pdf")[0]
    assert len(list(copies.rglob("*.pdf"))) == 6
    assert [(copies / name).stat().st_mode & 0o077 for name in ("mail.eml!", NESTED)] == [0, 0]

    archive.run("export", folder := archive.root / "markdown", "--format", "markdown")
    markdown = "".join(path.read_text() for path in folder.iterdir())
    assert all(word in markdown for word in ("lighthouse", "orchard", "quince", "walnut"))
    assert f"{archive.folder}/{NESTED}" in archive.run("export", "-", "--format", "bulk").stdout
    assert f"{archive.folder}/{NESTED}" in archive.run("export", "-", "--pages").stdout


def test_review_shows_members_and_images_and_their_containers_follow(archive):
    archive.add("mail.eml", mailed(("scans.zip", zipped(("a.png", scanned_image())))))
    url = serve(archive.scan())[1]
    browser = build_opener(ProxyHandler({}))
    [entry] = json.load(browser.open(url + "start", b""))["entries"]
    assert entry["path"].endswith("mail.eml!/scans.zip!/a.png")
    assert json.load(browser.open(url + "pages/0"))["image"]
    browser.open(url + "reviewers/a/pages/0/no_ocr", b"").close()
    assert archive.sql("SELECT verdict FROM files") == [("SKIP",)] * 3
    assert (
        json.loads(archive.run("explain", archive.folder / "mail.eml", "--json").stdout)["verdict"] == "SKIP"
    )
    archive.run("audit")
    assert archive.sql("SELECT count(*) FROM audit_pages WHERE details NOT NULL") == [(1,)]
    archive.run("status", "--html", archive.root / "report.html")


def test_members_are_reached_through_a_broker(archive, redis, monkeypatch):
    archive.add("mail.eml", nested_mail())
    monkeypatch.setenv("OCRTRIAGE_BROKER", redis.url)
    archive.cli.start("worker")
    archive.scan().run("ocr")
    assert archive.find("lighthouse") == [(NESTED, 1)]


def test_members_are_reached_on_s3(archive, minio, monkeypatch):
    import boto3

    from ocrtriage.sources import s3

    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    s3._cached_client.cache_clear()
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="mixed")
    client.put_object(Bucket="mixed", Key="mail.eml", Body=nested_mail())
    assert "OCR_REQUIRED" in archive.run("explain", f"s3://mixed/{NESTED}").stdout
    archive.run("scan", "s3://mixed")
    archive.run("ocr")
    assert archive.find("lighthouse") == [(f"s3://mixed/{NESTED}", 1)]


@pytest.mark.parametrize("scanned", [False, True])
def test_explain_reaches_members(archive, scanned):
    path = archive.add("odd!/mail.eml", nested_mail())
    if scanned:
        archive.scan()
    whole = json.loads(archive.run("explain", path, "--json").stdout)
    assert whole["verdict"] == "PARTIAL"
    assert [(row["path"], row["verdict"]) for row in whole["members"]] == [
        (f"{path}!/scans.zip", "OCR_REQUIRED"),
        (f"{path}!/scans.zip!/a.pdf", "OCR_REQUIRED"),
    ]
    assert "Page 1: needs OCR, scanned" in archive.run("explain", f"{path}!/scans.zip!/a.pdf").stdout
    assert "has no member b.pdf" in archive.run("explain", f"{path}!/scans.zip!/b.pdf", code=2).stderr


def test_what_a_locked_container_holds_stays_protected(archive):
    secret = scanned_pdf("lighthouse")
    archive.add("locked.zip", locked_zip("sesame", ("inner.zip", zipped(("a.pdf", secret)))))
    Path(passwords := archive.root / "passwords").write_text("sesame\n")
    given, copies = ("--password-file", passwords), archive.root / "copies"
    archive.scan(*given)
    assert "lies in a locked file" in archive.run("ocr", *given, "--output", copies).output
    assert archive.find("lighthouse", *given) == []
    assert not archive.catalog_holds("lighthouse")
    assert os.listdir(copies) == []

    archive.add("open.pdf", secret)
    archive.scan().run("ocr")
    assert archive.find("lighthouse") == [("locked.zip!/inner.zip!/a.pdf", 1), ("open.pdf", 1)]
