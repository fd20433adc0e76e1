"""Small PDFs that differ by a number, and are cheap enough to make by the hundred thousand."""

from io import BytesIO
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"
SCAN = (CASES / "scan_ccitt.pdf").read_bytes()
"""Two pages that need OCR."""
_LINES = (
    b"The tenant shall keep the premises in good repair and shall give notice of any damage.",
    b"Rent is due on the first day of each month, and is paid to the account named below.",
    b"Either party may end this agreement in writing, with three months of notice to the other.",
)


def text_pdf(number=0, pages=1):
    """Its verdict is SKIP."""
    lines = b" ".join(b"(%s) '" % line for line in (b"Lease number %d" % number, *_LINES * 8))
    content = b"BT /F 11 Tf 16 TL 72 740 Td %s ET" % lines
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents 4 0 R>>"
    kids = b" ".join(b"%d 0 R" % (5 + index) for index in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content),
        *[page] * pages,
    ]
    pdf, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for index, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (index, body)
    size = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(pdf))
    return bytes(pdf + b"xref\n0 %d\n" % size + table + trailer)


def locked_pdf(password, number=0):
    import pikepdf

    with pikepdf.open(BytesIO(text_pdf(number))) as pdf:
        pdf.save(locked := BytesIO(), encryption=pikepdf.Encryption(user=password, owner="the owner's"))
    return locked.getvalue()


def put(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def put_many(folder, count, pages=1, first=0):
    for number in range(first, first + count):
        put(Path(folder, f"{number // 1000:03}", f"{number:06}.pdf"), text_pdf(number, pages))
