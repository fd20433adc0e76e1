"""Digital pages, set piece by piece, and their trees."""

import pikepdf
from pikepdf import Dictionary, Name
from support.scans import as_file

from ocrtriage.model.results import PageResult, Reason
from ocrtriage.text.layouts import lay_out_pages
from ocrtriage.text.markdown.blocks import markdown_of
from ocrtriage.text.markdown.records import PageInput

WRAPPED = (
    "The tenant shall keep the premises in good repair and shall give notice of any damage to the",
    "landlord, who may then enter the premises on any working day to inspect them and to make",
    "such repairs as are needed.",
)
_FONTS = {"R": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique", "M": "Courier"}


class Sheet:
    """A page of 612 by 792 points. Places count from its top left."""

    def __init__(self):
        self.pdf = pikepdf.new()
        self.page = self.pdf.add_blank_page(page_size=(612, 792))
        fonts = {
            f"/{key}": Dictionary(
                Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}"), Encoding=Name.WinAnsiEncoding
            )
            for key, name in _FONTS.items()
        }
        self.page.Resources = Dictionary(Font=Dictionary(fonts))

    def draw(self, operators):
        self.page.contents_add(f"{operators}\n".encode())
        return self

    def write(self, text, x, y, size=11, font="R", turn="1 0 0 1"):
        return self.draw(
            f"BT /{font} {size} Tf {turn} {x} {792 - y} Tm <{text.encode('cp1252').hex()}> Tj ET"
        )

    def lines(self, lines, x, y, step=14, **style):
        for at, line in enumerate(lines):
            self.write(line, x, y + at * step, **style)
        return self

    def cells(self, rows, xs, y, step=18):
        """Column by column, as many programs draw a table."""
        for column, x in enumerate(xs):
            self.lines([row[column] for row in rows], x, y, step)
        return self

    def glyphs(self, placed):
        """Any characters, each with its place. They extract as themselves, and all look like an H."""
        codes = {char: 33 + at for at, char in enumerate(sorted({char for char, _, _ in placed}))}
        pairs = " ".join(f"<{code:02x}> <{char.encode('utf-16-be').hex()}>" for char, code in codes.items())
        self.page.Resources.Font.U = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type1,
            BaseFont=Name.Courier,
            Encoding=Dictionary(Differences=[33, *[Name.H] * len(codes)]),
            ToUnicode=self.pdf.make_stream(f"{len(codes)} beginbfchar {pairs} endbfchar".encode()),
        )
        for char, x, y in placed:
            self.draw(f"BT /U 11 Tf {x} {792 - y} Td <{codes[char]:02x}> Tj ET")
        return self

    def rule(self, x0, y0, x1, y1):
        return self.draw(f"{x0} {792 - y0} m {x1} {792 - y1} l S")

    def grid(self, xs, ys):
        for x in xs:
            self.rule(x, ys[0], x, ys[-1])
        for y in ys:
            self.rule(xs[0], y, xs[-1], y)
        return self

    @property
    def data(self):
        return as_file(self.pdf).getvalue()

    @property
    def layout(self):
        [(layout, _)] = lay_out_pages(as_file(self.pdf), (), [PageInput(PageResult(1, Reason.TEXT))])
        return layout

    @property
    def blocks(self):
        return [(block.kind, block.text) for block in self.layout.blocks]

    @property
    def markdown(self):
        return markdown_of(self.layout)


def invoice():
    sheet = Sheet().write("Invoice", 72, 110, 22)
    sheet.lines(["Harbour Supplies Ltd", "14 Quay Street", "Falmouth TR11 3HH"], 72, 150)
    sheet.lines(["Marlin Freight Co", "220 Dock Road", "Bristol BS1 6XN"], 340, 150)
    goods = [("Item", "Count", "Amount"), ("Pumps", "3", "9,400.00"), ("Valves", "12", "1,000.29")]
    sheet.cells(goods, (72, 300, 420), 240)
    totals = [("Subtotal:", "$10,400.29"), ("Tax:", "$2,080.06"), ("Total:", "$12,480.35")]
    return sheet.cells(totals, (340, 460), 340)


def pleading(numbers_first=False):
    """With a court's header, line numbers, a footer and a Bates number."""
    sheet = Sheet().write("Case 3:21-cv-00417-ABC Document 12 Filed 04/01/21 Page 3 of 9", 130, 24, 10)
    lines = [
        f"and the witness then said that on day {day} the ship had not yet left its own" for day in range(24)
    ]
    lines[4:6] = (
        "and the defendant is therefore liable for the breach of the implied",
        "warranty of fitness that the",
    )
    if numbers_first:
        sheet.lines([f"{number:2}" for number in range(1, 25)], 50, 90, 24)
    for at, line in enumerate(lines):
        if not numbers_first:
            sheet.write(f"{at + 1:2}", 50, 90 + 24 * at)
        sheet.write(line, 90, 90 + 24 * at)
    return sheet.write("Motion to dismiss", 90, 750, 9).write("ACME-0004417", 480, 775, 9)


def with_layer_off(as_form=False):
    sheet = Sheet().lines(WRAPPED, 72, 120)
    layer = sheet.pdf.make_indirect(Dictionary(Type=Name.OCG, Name="German"))
    sheet.pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    shown = "BT /R 11 Tf 72 672 Td (Der Mieter zahlt) Tj ET"
    if not as_form:
        sheet.page.Resources.Properties = Dictionary(L=layer)
        return sheet.draw(f"/OC /L BDC {shown} EMC")
    fonts = Dictionary(Font=sheet.page.Resources.Font)
    form = sheet.pdf.make_stream(
        shown.encode(), Subtype=Name.Form, BBox=[0, 0, 612, 792], OC=layer, Resources=fonts
    )
    sheet.page.Resources.XObject = Dictionary(X=form)
    return sheet.draw("/X Do")
