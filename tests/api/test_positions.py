import pickle

import pytest
from support import layouts, scans
from support.small_pdfs import CASES
from support.typeset import invoice

import ocrtriage


def test_the_text_of_an_invoice_has_each_amount_by_its_label():
    page = ocrtriage.extract(invoice().data).page(1)
    assert page.text.endswith("Subtotal: $10,400.29\nTax: $2,080.06\nTotal: $12,480.35")
    assert page.text == "\n".join(block.text for block in page.blocks)
    assert (page.width, page.height) == (612, 792)
    assert page.words[-1].box == pytest.approx((460, 368, 515, 378), abs=2)


def test_a_page_that_needs_no_layout_for_its_text_has_the_same_text_as_its_tree():
    page = ocrtriage.extract(CASES / "digital_plain.pdf").page(1)
    assert page.text.split() == [word.text for word in page.words]


def test_native_and_recognised_words_stand_in_one_order():
    page = ocrtriage.extract(CASES / "pasted_paragraph_picture.pdf").page(1)
    read = [word for word in page.words if word.source == "ocr"]
    assert (page.words[0].source, page.words[-1].source) == ("own", "own")
    assert " ".join(word.text for word in read).startswith("As a result, this survey")
    assert all(0.5 < word.confidence <= 1 and 290 < word.box[1] < 500 for word in read)


def test_a_fields_value_stands_by_its_label():
    page = ocrtriage.extract(CASES / "acroform_filled.pdf").page(1)
    [line] = [line for line in page.text.split("\n") if "Quendra" in line]
    assert not line.startswith("Quendra")


def test_only_the_chosen_pages_are_read():
    document = ocrtriage.extract(scans.as_file(layouts.text_pages("One", "Two", "Three")), pages=[3, 1, 9])
    assert ([page.number for page in document.pages], document.page_count) == ([1, 3], 3)
    assert (document.page(3).blocks[0].text, "Two" in document.markdown) == ("Three", False)
    with pytest.raises(IndexError, match="not among"):
        document.page(2)


def test_pages_that_are_not_there_are_told_of():
    assert "None of the chosen pages" in ocrtriage.extract(invoice().data, pages=range(2, 10**9)).warnings[0]
    with pytest.raises(ValueError, match="from 1"):
        ocrtriage.extract(invoice().data, pages=[0])


def test_a_pickle_keeps_the_words_and_plain_text_has_none():
    document = ocrtriage.extract(invoice().data)
    assert pickle.loads(pickle.dumps(document)).page(1).words[0].text == "Invoice"
    note = ocrtriage.extract(b"A note in plain text, for the harbour board.\n").page(1)
    assert (note.width, note.words, note.blocks) == (None, (), ())
