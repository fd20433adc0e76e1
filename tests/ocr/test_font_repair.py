import subprocess

import pytest
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.pdf.document import PdfiumDocument

GARBLED = ["font_wrong_letters", "font_private_use", "font_identity_no_tounicode", "font_type3_meaningless"]


def drawn(path, page):
    with path.open("rb") as file, PdfiumDocument(file) as document:
        return document.render(page, 100).tobytes()


@pytest.mark.parametrize("name", GARBLED)
def test_a_garbled_font_is_repaired_and_its_copy_draws_the_same(archive, name):
    archive.add_cases(name)
    archive.scan().run("ocr", "--output", archive.root / "copies")
    original, copy = CASES / f"{name}.pdf", archive.root / f"copies/{name}.pdf"
    repaired = [page for page in ocrtriage.extract(original, catalog=archive.catalog).pages if page.needs_ocr]
    assert {(page.text_source, page.outcome) for page in repaired} == {("repaired", "verified")}
    assert ocrtriage.inspect(copy).verdict == "SKIP"
    assert copy.stat().st_size < 1.1 * original.stat().st_size + 20_000
    poppler = subprocess.check_output(["pdftotext", copy, "-"], text=True).split()
    for page in repaired:
        assert drawn(copy, page.number) == drawn(original, page.number)
        assert page.text.split().count("the") > 2
        assert set(page.text.split()) <= set(poppler)
