import json
import shutil

import pyarrow.parquet
from support.pages import Pages
from support.prose import ENGLISH
from support.typeset import Sheet, invoice, pleading, with_layer_off

import ocrtriage


def test_an_export_has_the_words_that_extract_gives_even_after_one_without(archive):
    path = archive.add("bill.pdf", invoice().data)
    assert "words" not in json.loads(archive.scan().run("export", "-", "--pages", "--markdown").stdout)
    row = json.loads(archive.run("export", "-", "--pages", "--words").stdout)
    words = ocrtriage.extract(path).page(1).words
    assert [(word["text"], tuple(word["box"])) for word in row["words"]] == [(w.text, w.box) for w in words]
    path.unlink()  # the catalog keeps them
    archive.run("export", archive.root / "pages.parquet", "--pages", "--words")
    [stored] = pyarrow.parquet.read_table(archive.root / "pages.parquet").to_pylist()
    assert all(stored[name] == row[name] for name in ("width", "height", "blocks", "words"))
    assert "Add --pages" in archive.run("export", "-", "--words", code=2).stderr


def test_a_phrase_is_found_across_a_numbered_line_with_its_boxes(archive):
    path = archive.add("motion.pdf", pleading().data)
    hit = json.loads(archive.scan().run("search", "--boxes", "--phrase", "implied warranty").stdout)
    words = [word for word in ocrtriage.extract(path).page(1).words if list(word.box) in hit["boxes"]]
    assert [word.text for word in words] == ["implied", "warranty"]
    assert archive.find("ACME-0004417") == [("motion.pdf", 1)]
    path.unlink()
    assert json.loads(archive.run("search", "--boxes", "warranty").stdout)["boxes"] is None


def test_a_layer_that_is_off_is_searchable(archive):
    archive.add("lease.pdf", with_layer_off().data)
    assert archive.scan().find("Mieter") == [("lease.pdf", 1)]


def test_markdown_named_after_files_follows_them(archive):
    def export(*flags):
        archive.scan().run("export", "--format", "markdown", archive.root / "md", *flags)
        return sorted(path.name.rsplit(".", 2)[0] for path in (archive.root / "md").iterdir())

    first, second = archive.add("a/bill.pdf", invoice().data), archive.add("b/bill.pdf", pleading().data)
    assert list(map(len, export())) == [64, 64]
    assert export("--names") == ["bill.pdf", "bill.pdf"]
    first.rename(first.with_name(".paid.pdf"))
    assert export("--names") == ["_paid.pdf", "bill.pdf"]
    second.unlink()
    assert export("--names") == ["_paid.pdf"]


def test_an_export_keeps_what_a_user_has_renamed(archive):
    archive.add("bill.pdf", invoice().data)
    export = ("export", "--format", "markdown", "--names", out := archive.root / "markdown")
    archive.scan().run(*export)
    [written] = out.iterdir()
    kept, edited = (written.with_name(written.name.replace("bill.pdf", name)) for name in ("keep", "notes"))
    shutil.copy2(written, kept)
    edited.write_text(written.read_text() + "My note.")
    archive.run(*export, "--overwrite")
    assert set(out.iterdir()) == {written, kept, edited}


def test_a_phrase_in_widely_spaced_lines_is_found(archive):
    pages = Pages()
    for row, line in enumerate(ENGLISH[:4]):
        pages.text([line.replace(" ", " " * 8)], size=6, at=(30, 70 + 9 * row))
    archive.add("wide.pdf", bytes(pages))
    assert archive.scan().find("--phrase", "keep the premises in good repair") == [("wide.pdf", 1)]


def test_a_phrase_that_the_layout_parts_is_found_and_the_text_has_it_once(archive):
    rows = [("Acme Marine", "Case Number"), ("Insurance Company", "Judge Jones"), ("Home Port", "New Haven")]
    archive.add("caption.pdf", data := Sheet().cells(rows, (72, 300), 200).data)
    assert ocrtriage.extract(data, isolate=False).page(1).text == "\n".join(map(" ".join, rows))
    assert archive.scan().find("--phrase", "Acme Marine Insurance Company") == [("caption.pdf", 1)]
    assert archive.find("--phrase", "Acme Marine Case Number") == [("caption.pdf", 1)]
