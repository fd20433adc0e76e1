"""Born-digital pages with a known layout."""

import pikepdf
from support.scans import write_on

PROSE = (
    "The tenant shall keep the premises in good repair and shall give notice of any damage.",
    "Rent is due on the first day of each month, and is paid to the account named below.",
    "Either party may end this agreement in writing, with three months of notice to the other.",
)
TABLE = (
    ("Vessel", "Berth", "Tonnage"),
    ("Aurora", "North", "1200"),
    ("Petrel", "South", "860"),
    ("Marlin", "East", "430"),
)
URL = "https://example.org/tides"


def add_text_page(pdf, lines=PROSE, heading=None):
    pdf.add_blank_page(page_size=(612, 792))
    if heading:
        write_on(pdf, len(pdf.pages), heading, (72, 740), 20)
    for index, line in enumerate(lines):
        write_on(pdf, len(pdf.pages), line, (72, 700 - 14 * index), 11)
    return pdf


def text_pages(*headings):
    pdf = pikepdf.new()
    for heading in headings:
        add_text_page(pdf, heading=heading)
    return pdf


def report():
    """Page 1 has a heading, a list, a link and a dot leader, page 2 a table, and page 3 two columns."""
    pdf = text_pages("Harbour Report", "Berths")
    for index, item in enumerate(("1. Dredge the channel", "2. Repaint the lighthouse")):
        write_on(pdf, 1, item, (72, 620 - 14 * index), 11)
    write_on(pdf, 1, "Tide tables", (72, 560), 11)
    write_on(pdf, 1, "Appendix" + "." * 40 + "12", (72, 520), 11)
    action = pikepdf.Dictionary(S=pikepdf.Name.URI, URI=URL)
    link = pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[70, 556, 130, 572], A=action)
    pdf.pages[0].Annots = [pdf.make_indirect(link)]
    for down, row in enumerate(TABLE):
        for across, cell in enumerate(row):
            write_on(pdf, 2, cell, (72 + 150 * across, 600 - 18 * down), 11)
    add_text_page(pdf, ())
    for down in range(30):  # drawn row by row, and with a narrow gutter
        for left, side in ((72, "western"), (322, "eastern")):
            write_on(
                pdf, 3, f"the {side} quay was inspected on day {down} and it", (left, 700 - 14 * down), 11
            )
    return pdf
