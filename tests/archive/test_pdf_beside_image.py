"""The PDF that `replace` puts beside an image has the image's words, and is its `copy_path`."""

import json

import pytest
from support.containers import scanned_image, scanned_pdf
from support.random_catalogs import RandomWriter
from support.small_pdfs import text_pdf

from ocrtriage.catalog import feed, files
from ocrtriage.catalog.database import Catalog

pytestmark = pytest.mark.usefixtures("recorded_readings")


def replace(archive):
    archive.scan().run("ocr")
    archive.run("replace", "--backup", archive.root / "backup", "--yes")


@pytest.fixture
def fax(archive):
    image = archive.add("fax.png", scanned_image())
    archive.add("other.pdf", text_pdf())
    replace(archive)
    return image, image.with_name("fax.png.pdf")


def test_forgetting_an_image_forgets_its_pdf_and_names_it(archive, fax):
    image, pdf = fax
    assert archive.find("lighthouse") == [(image.name, 1)]
    summary = archive.run("forget", image, "--yes", "--prune").stdout
    assert "Forgot 2 files" in summary and f"`restore` removes them:\n  {pdf}\n" in summary
    assert archive.find("lighthouse") == [] and not archive.catalog_holds("lighthouse")
    assert pdf.exists()
    archive.run("restore", "--yes")
    assert image.exists() and not pdf.exists()


def test_a_counterpart_whose_text_stays_is_named(archive, fax):
    image, pdf = fax
    still_there = "their text is still in the catalog:\n  {}\n".format
    assert still_there(image) in archive.run("forget", pdf, "--yes").stdout
    pdf.write_bytes(pdf.read_bytes() + b"% edited\n")
    assert still_there(pdf) in archive.scan().run("forget", image, "--yes").stdout
    assert archive.find("lighthouse") == [(pdf.name, 1)]


def copy_paths_since(archive, change):
    token = json.loads(archive.run("status", "--json").stdout)["change_token"]
    change()
    records = map(json.loads, archive.run("export", "-", "--since", token).stdout.splitlines())
    return {record["path"]: record.get("copy_path") for record in records}


def test_the_feed_tells_when_an_images_pdf_moves_or_goes(archive, fax):
    image, pdf = fax
    moved = pdf.with_name("moved.pdf")
    assert copy_paths_since(archive, lambda: (pdf.rename(moved), archive.scan()))[str(image)] == str(moved)
    assert copy_paths_since(archive, lambda: (moved.unlink(), archive.scan()))[str(image)] is None
    assert copy_paths_since(archive, archive.scan) == {}


def test_the_feed_tells_when_a_duplicate_ceases_to_be_a_copy(archive):
    path = archive.add("a.pdf", scanned_pdf())
    replace(archive)
    duplicate = archive.add("b.pdf", path.read_bytes())
    assert copy_paths_since(archive, archive.scan) == {str(duplicate): str(duplicate)}
    assert copy_paths_since(archive, lambda: archive.run("restore", path, "--yes"))[str(duplicate)] is None


def test_no_write_changes_a_files_copy_unnoticed(tmp_path, seed=1, steps=600):
    with Catalog(tmp_path / "catalog", create=True) as catalog:
        catalog.db.execute("PRAGMA synchronous = OFF")
        writer, before, changes = RandomWriter(catalog, seed), {}, 0
        for _ in range(steps):
            since = feed.clock_of(catalog, feed.change_token(catalog))
            writer.write()
            feed.note_changes(catalog)
            feed.select_changes(catalog, since)
            now = {file.location: file.copy for file in files.iter_files(catalog) if file.page_count}
            changed = {place for place in now.keys() & before.keys() if now[place] != before[place]}
            assert changed <= {file.location for file in files.iter_files(catalog, changed=True)}
            before, changes = now, changes + len(changed)
        assert changes > 25
