from xml.etree import ElementTree

import pytest
from support.typeset import Sheet, invoice, with_layer_off

from ocrtriage.model.layout import Block, BlockKind, Line, PageLayout, Word
from ocrtriage.text.ocr_formats import alto_of, hocr_of
from ocrtriage.text.positions import boxes_of_phrases, position_fields


def in_hocr(text):
    words = ElementTree.fromstring(text).iterfind(".//*[@class='ocrx_word']")
    return [(word.text, [int(n) for n in word.get("title").split(";")[0].split()[1:]]) for word in words]


def in_alto(text):
    found = []
    for word in ElementTree.fromstring(text).iterfind(".//{*}String"):
        left, top, width, height = (int(word.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        found.append((word.get("CONTENT"), [left, top, left + width, top + height]))
    return found


FORMATS = pytest.mark.parametrize(("render", "read"), [(hocr_of, in_hocr), (alto_of, in_alto)])


@FORMATS
def test_each_word_comes_in_order_with_its_box_in_pixels(render, read):
    layout = invoice().layout
    text = render([(1, layout), (2, PageLayout(612, 792)), (3, layout)], "invoice.pdf")
    assert read(text) == 2 * [
        (word.text, [round(edge * 300 / 72) for edge in word.box]) for word in layout.words
    ]
    ids = [name for item in ElementTree.fromstring(text).iter() if (name := item.get("id") or item.get("ID"))]
    assert len(ids) == len(set(ids))


@FORMATS
def test_words_stay_text_and_hidden_ones_stay_out(render, read):
    block = Block(BlockKind.PARAGRAPH, (Line((Word('<a b="&">\x01', (0, 0, 9, 9)),)),))
    assert read(render([(1, PageLayout(99, 99, (block,)))], "<\x02>"))[0][0] == '<a b="&">\ufffd'
    assert "Mieter" not in render([(1, with_layer_off().layout)], "")


def test_json_names_each_words_block_and_each_cells_place():
    fields = position_fields(invoice().layout)
    total = fields["words"][-1]
    assert (total["text"], total["source"], total["confidence"]) == ("$12,480.35", "own", 1)
    assert fields["blocks"][total["block"]]["text"] == "Total: $12,480.35"
    assert [(c["row"], c["column"]) for c in fields["blocks"][3]["cells"] if c["text"] == "1,000.29"] == [
        (2, 2)
    ]


@pytest.mark.parametrize(
    ("phrases", "prefix", "found"),
    [
        ([["the", "agreement"]], False, "The agree- ment"),
        ([["o", "brien"], ["cafe"]], False, "O'Brien Café"),
        ([["sig"]], True, "signed"),
        ([["sig"], ["the", "cafe", "is"]], False, ""),
    ],
)
def test_the_boxes_of_a_query(phrases, prefix, found):
    words = Sheet().lines(["The agree-", "ment that O'Brien signed at the Café"], 72, 200).layout.words
    boxes = boxes_of_phrases(words, phrases, prefix)
    assert " ".join(word.text for word in words if word.box in boxes) == found
