"""Searches that forgive OCR, and their pictures."""

from support.small_pdfs import put, text_pdf


def test_a_fuzzy_search_draws_its_hits(installation, tmp_path):
    put(tmp_path / "in/text.pdf", text_pdf())
    ocrtriage = installation(tmp_path)
    ocrtriage("scan", "in")
    assert 'as "number"' in ocrtriage("search", "--fuzzy", "--near=2", "lease", "numbor", "--image", "hits")
    assert len(list((tmp_path / "hits").glob("*.jpg"))) == 1
