"""What a font's codes say and how wide they are, and copies of a font that differ in that."""

from ctypes import c_double

import pypdfium2 as pdfium
from pikepdf import Array, Name

from ocrtriage.pdf.to_unicode import to_unicode

from .page import Unfit, unparse


def number(code):
    return int.from_bytes(code)


def meanings(page):
    """PDFium's text for each font and code on the page, from a sheet that shows them one by one."""
    glyphs = list(dict.fromkeys((run.font, code) for run in page.runs for code in run.codes))
    sheet = b"".join(
        b"BT %b %d %d Td %b ET\n"
        % (unparse("Tf", Name(font), 4), at % 20 * 20, at // 20 * 20, unparse("Tj", code))
        for at, (font, code) in enumerate(glyphs)
    )
    found = {font: {} for font, _ in glyphs}
    for font, code in glyphs:
        found[font][code] = ""
    with pdfium.PdfDocument(page.written(sheet)) as document:
        text = document[0].get_textpage()
        for index in range(text.count_chars()):
            if not pdfium.raw.FPDFText_IsGenerated(text, index):
                x, y = c_double(), c_double()
                pdfium.raw.FPDFText_GetCharOrigin(text, index, x, y)
                font, code = glyphs[round(y.value / 20) * 20 + round(x.value / 20)]
                char = chr(pdfium.raw.FPDFText_GetUnicode(text, index))
                found[font][code] += "-" if char == "\x02" else char
    return {
        font: {
            code: text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") or " "
            for code, text in texts.items()
        }
        for font, texts in found.items()
    }


def widths(font):
    """A function from code to width, cut to a whole number as PDFium cuts it."""
    if font.Subtype != Name.Type0:
        if "/Widths" not in font:
            raise Unfit
        known, default = dict(enumerate(font.Widths, int(font.FirstChar))), 0
    else:
        known, default = {}, font.DescendantFonts[0].get("/DW", 1000)
        entries = iter(font.DescendantFonts[0].get("/W", []))
        for first, second in zip(entries, entries, strict=False):
            if isinstance(second, Array):
                known |= dict(enumerate(second, first))
            else:
                known |= dict.fromkeys(range(first, second + 1), next(entries))
    return lambda code: float(int(known.get(number(code), default)))


def with_widths(pdf, font, new):
    font, new = font.copy(), {number(code): width for code, width in new.items()}
    if font.Subtype == Name.Type0:
        font.DescendantFonts = [pdf.make_indirect(font.DescendantFonts[0].copy())]
        font.DescendantFonts[0].W = [entry for code in sorted(new) for entry in (code, [new[code]])]
    else:
        font.FirstChar, font.LastChar = min(new), max(new)
        font.Widths = [new.get(code, 0) for code in range(min(new), max(new) + 1)]
    return font


def renumbered(pdf, font, texts):
    """The font with codes in order of first use, as subsetters give them, and each old code's new one."""
    first = 1 if font.Subtype == Name.Type0 else 33
    new = {code: at.to_bytes(len(code)) for at, code in enumerate(texts, first)}
    width = widths(font)
    font = with_widths(pdf, font, {new[code]: width(code) for code in new})
    font.ToUnicode = pdf.make_stream(to_unicode({new[code]: text for code, text in texts.items()}))
    if font.Subtype == Name.Type0:
        inner = font.DescendantFonts[0]
        if inner.Subtype != Name.CIDFontType2:
            raise Unfit
        old = inner.get("/CIDToGIDMap", Name.Identity)
        table = None if old == Name.Identity else old.read_bytes()
        glyphs = [table[2 * number(code) :][:2] if table else code for code in new]
        inner.CIDToGIDMap = pdf.make_stream(b"\0\0" + b"".join(glyphs))
        return font, new
    names, at = {}, 0
    encoding = font.get("/Encoding")
    for entry in [] if encoding is None or isinstance(encoding, Name) else encoding.get("/Differences", []):
        if isinstance(entry, Name):
            names[at] = entry
        at = at + 1 if isinstance(entry, Name) else entry
    if any(number(code) not in names for code in new):
        raise Unfit
    font.Encoding = {"/Differences": [first, *(names[number(code)] for code in new)]}
    return font, new
