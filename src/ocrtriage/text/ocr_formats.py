"""Pages' layouts as hOCR 1.2 and as ALTO 4. Both count pixels, at 300 to the inch."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ocrtriage.model.layout import Block, BlockKind, Box, Line, PageLayout
from ocrtriage.version import __version__

DPI = 300
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_HOCR_CLASSES = {
    BlockKind.TABLE: "ocr_table",
    BlockKind.HEADER: "ocr_header",
    BlockKind.COURT_HEADER: "ocr_header",
    BlockKind.FOOTER: "ocr_footer",
}
_CAPABILITIES = "ocr_page ocr_carea ocr_table ocr_header ocr_footer ocr_par ocr_line ocrx_word ocrp_wconf"

Pages = Iterable[tuple[int, PageLayout]]
"""Each with its number."""


def hocr_of(pages: Pages, name: str) -> str:
    html = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = SubElement(html, "head")
    SubElement(head, "title").text = _xml(name) or "ocrtriage"
    SubElement(head, "meta", {"http-equiv": "Content-Type", "content": "text/html; charset=utf-8"})
    SubElement(head, "meta", name="ocr-system", content=f"ocrtriage {__version__}")
    SubElement(head, "meta", name="ocr-capabilities", content=_CAPABILITIES)
    body, ids = SubElement(html, "body"), count(1)

    def add(parent: Element, tag: str, kind: str, box: Box, more: str = "") -> Element:
        title = f"bbox {' '.join(map(str, _pixels(box)))}{more}"
        return SubElement(parent, tag, {"class": kind, "id": f"{kind}_{next(ids)}", "title": title})

    for number, layout in pages:
        whole = 0, 0, layout.width, layout.height
        page = add(body, "div", "ocr_page", whole, f"; ppageno {number - 1}; scan_res {DPI} {DPI}")
        page.text = "\n"  # to an HTML parser, <div/> is never closed
        for block in _shown(layout):
            area = add(page, "div", _HOCR_CLASSES.get(block.kind, "ocr_carea"), block.box)
            for box, lines in _parts(block):
                paragraph = add(area, "p", "ocr_par", box)
                for line in lines:
                    span = add(paragraph, "span", "ocr_line", line.box)
                    for word in line.words:
                        sureness = f"; x_wconf {round(100 * word.confidence)}"
                        add(span, "span", "ocrx_word", word.box, sureness).text = _xml(word.text)
    indent(html, " ")
    return f"{_DECLARATION}<!DOCTYPE html>\n{tostring(html, 'unicode')}\n"


def alto_of(pages: Pages, name: str) -> str:
    alto = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#")
    description = SubElement(alto, "Description")
    SubElement(description, "MeasurementUnit").text = "pixel"
    SubElement(SubElement(description, "sourceImageInformation"), "fileName").text = _xml(name)
    software = SubElement(SubElement(description, "Processing", ID="processing"), "processingSoftware")
    SubElement(software, "softwareName").text = "ocrtriage"
    SubElement(software, "softwareVersion").text = __version__
    tags = SubElement(alto, "Tags")
    for kind in BlockKind:
        SubElement(tags, "LayoutTag", ID=kind.value, LABEL=kind.value)
    sheets, ids = SubElement(alto, "Layout"), count(1)

    def add(parent: Element, tag: str, box: Box, **more: str) -> Element:
        left, top, right, bottom = _pixels(box)
        place = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
        return SubElement(
            parent, tag, {"ID": f"{tag}_{next(ids)}", **{k: str(v) for k, v in place.items()}, **more}
        )

    for number, layout in pages:
        whole = 0, 0, layout.width, layout.height
        width, height = map(str, _pixels(whole)[2:])
        page = SubElement(
            sheets, "Page", ID=f"Page_{next(ids)}", PHYSICAL_IMG_NR=str(number), WIDTH=width, HEIGHT=height
        )
        space = add(page, "PrintSpace", whole)
        for block in _shown(layout):
            parent = add(space, "ComposedBlock", block.box, TYPE="table") if block.cells else space
            for box, lines in _parts(block):
                text_block = add(parent, "TextBlock", box, TAGREFS=block.kind.value)
                for line in lines:
                    text_line = add(text_block, "TextLine", line.box)
                    for at, word in enumerate(line.words):
                        if at:
                            SubElement(text_line, "SP")
                        add(
                            text_line,
                            "String",
                            word.box,
                            CONTENT=_xml(word.text),
                            WC=f"{word.confidence:.2f}",
                        )
    indent(alto, " ")
    return f"{_DECLARATION}{tostring(alto, 'unicode')}\n"


def _shown(layout: PageLayout) -> Iterator[Block]:
    return (block for block in layout.blocks if block.kind is not BlockKind.HIDDEN)


def _parts(block: Block) -> list[tuple[Box, tuple[Line, ...]]]:
    """A table's cells, or the whole of another block."""
    return [(cell.box, cell.lines) for cell in block.cells] or [(block.box, block.lines)]


def _pixels(box: Box) -> list[int]:
    return [round(edge * DPI / 72) for edge in box]


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
