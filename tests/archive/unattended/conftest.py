import pytest
from pikepdf import Name
from support.scans import as_file, joined, scan


@pytest.fixture
def damaged():
    """A scan, and a second page that cannot be read."""
    pdf = joined(scan(), scan())
    pdf.pages[1].Contents = pdf.make_stream(b"not deflated", Filter=Name.FlateDecode)
    return as_file(pdf, compress_streams=False).getvalue()
