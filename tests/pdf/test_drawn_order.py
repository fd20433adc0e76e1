import pypdfium2
import pytest
from support.typeset import WRAPPED, Sheet, invoice, pleading

from ocrtriage.pdf.drawn_order import is_one_flow
from ocrtriage.pdf.native_text import whole_text


@pytest.mark.parametrize(
    ("sheet", "flows"),
    [
        (lambda: Sheet().write("Lease", 72, 100, 20).lines(WRAPPED, 72, 130), True),
        (lambda: Sheet().write("The", 72, 100).write("tenant", 94, 100, font="B"), True),
        (lambda: Sheet().lines(WRAPPED, 72, 130).write("Lease", 72, 100, 20), False),
        (lambda: Sheet().lines([f"{n} and so we went" for n in range(1, 26)], 72, 100), False),
        (invoice, False),
        (pleading, False),
    ],
)
def test_only_text_that_is_drawn_as_it_is_read_is_one_flow(sheet, flows):
    with pypdfium2.PdfDocument(sheet().data) as pdf:
        text = (page := pdf[0]).get_textpage()
        assert is_one_flow(page, text, whole_text(text)) is flows
