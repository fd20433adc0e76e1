"""pdf-inspector's calls take one bare PDF."""

from pathlib import Path

import pytest

import ocrtriage

HARM = Path(__file__).parents[1] / "fixtures" / "harm"


@pytest.mark.parametrize("name", ["contract.pdf.p7m", "joined.pdf"])
def test_a_container_is_refused_with_advice(name):
    with pytest.raises(ocrtriage.PdfError, match=r"Not a PDF: .*ocrtriage extract"):
        ocrtriage.detect_pdf_type(HARM / name, isolate=False)
