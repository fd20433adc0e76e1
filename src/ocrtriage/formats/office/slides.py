"""PPTX, a page for each slide.

Tika gives slides in the order of their ids, with the tenth before the second, and office-oxide leaves the
empty ones out. So both read a copy in which each slide states its place in the show.
"""

import re
from html import escape
from xml.etree import ElementTree

from ocrtriage.formats.inside import Contents
from ocrtriage.formats.office.opc import Package
from ocrtriage.formats.office.outlines import outline_of, with_outline
from ocrtriage.formats.office.tika import extract, page_of, split_pages

_END_OF_SHAPES = re.compile(rb"</(\w+:)?spTree>")
_SHAPE = (
    '<{p}sp><{p}nvSpPr><{p}cNvPr id="0" name=""/><{p}cNvSpPr/><{p}nvPr/></{p}nvSpPr><{p}spPr/>'
    '<{p}txBody xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><a:bodyPr/>'
    "<a:p><a:r><a:t>\ue000{place}\ue001</a:t></a:r></a:p></{p}txBody></{p}sp>"
)
_MARK = re.compile("\ue000([0-9]+)\ue001")


def read_slides(parts: Package) -> Contents:
    """Read a PPTX with a page for each slide, comments included, in the order of the show."""
    places = _places(parts)

    def marked(name: str, xml: bytes) -> bytes:
        def with_shape(end: re.Match[bytes]) -> bytes:
            return _SHAPE.format(p=(end[1] or b"").decode(), place=places[name]).encode() + end[0]

        return _END_OF_SHAPES.sub(with_shape, xml, count=1) if name in places else xml

    def place_of(html: str) -> int:
        return int(mark[1]) if (mark := _MARK.search(html)) else len(places)

    copy = parts.rewritten(marked)
    body, properties = extract(copy)
    outlines = {
        place_of(html): html for html in outline_of(copy, "pptx").split("<hr />") if _MARK.search(html)
    }
    pages, comments = [], {place: _comments(parts, name) for name, place in places.items()}
    for html in sorted(split_pages(body, "slide-content", embedded=False), key=place_of):
        place = place_of(html)
        page, outline = page_of(_MARK.sub("", html) + comments.get(place, "")), outlines.get(place)
        pages.append(with_outline(page, _MARK.sub("", outline)) if outline else page)
    return Contents(pages, properties)


def _comments(parts: Package, slide: str) -> str:
    """A slide's PowerPoint 365 comments, which Tika does not know, as HTML."""
    folder, _, name = slide.rpartition("/")
    links = (link for link in parts.relationships(f"{folder}/_rels/{name}.rels") if link.kind == "comments")
    roots = (ElementTree.fromstring(parts[link.target].read()) for link in links)
    lines = ("".join(line.itertext()) for root in roots for line in root.iterfind(".//{*}txBody/{*}p"))
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _places(parts: Package) -> dict[str, int]:
    """Map the name of each slide's part to its position in the show."""
    for main in (link.target for link in parts.relationships("_rels/.rels") if link.kind == "officedocument"):
        folder, _, name = main.rpartition("/")
        targets = {
            link.id: link.target for link in parts.relationships(f"{folder}/_rels/{name}.rels".lstrip("/"))
        }
        slides = ElementTree.fromstring(parts[main].read()).iterfind("{*}sldIdLst/{*}sldId")
        ids = (value for slide in slides for key, value in slide.items() if key.endswith("}id"))
        return {targets[id_]: place for place, id_ in enumerate(ids) if id_ in targets}
    return {}
