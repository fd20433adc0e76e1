"""OpenDocument's slides and sheets. Tika does not say where one ends, so it is given a copy that does."""

import re

from ocrtriage.formats.inside import Contents
from ocrtriage.formats.office.opc import Package
from ocrtriage.formats.office.tika import extract, page_of

_MARK = "\ue000page\ue000"
_MARKED = f"<text:p>{_MARK}</text:p>".encode()
_SLIDE = re.compile(rb"<draw:page[\s/>]")
_SHEET = re.compile(rb'<table:table\s[^<>]*?table:name="([^"]*)"')
_TITLE = re.compile(
    rb'(presentation:class="title"[^<>]*>\s*<draw:text-box[^<>]*>\s*)<text:p(?:\s[^<>]*)?(?<!/)>(.*?)</text:p>',
    re.DOTALL,
)
_MASTER = re.compile(
    rb'<style:master-page\s[^<>]*?style:name="([^"]*)"[^<>]*(?<!/)>.*?</style:master-page>', re.DOTALL
)
_MASTER_NAME = re.compile(rb':master-page-name="([^"]*)"')
_FIELD = re.compile(rb"<text:(sheet-name|title|date|time|page-number|page-count)\b[^<>]*>[^<>]*</text:\1>")
_HEADING = rb'<text:h text:outline-level="%d">%s</text:h>'


def read_paged(parts: Package, has_sheets: bool) -> Contents:
    """Read an OpenDocument file with a page for each slide or sheet."""
    content = parts["content.xml"].read()

    def changed(name: str, xml: bytes) -> bytes:
        if name == "styles.xml":
            return _as_shown(xml, content)
        return _marked(xml, has_sheets) if name == "content.xml" else xml

    body, properties = extract(parts.rewritten(changed))
    # What comes before the first page is its master's text, or a sheet's header and footer.
    before, *pages = body.split(f"<p>{_MARK}</p>")
    pages = [pages[0] + before, *pages[1:]] if pages else [before]
    return Contents(list(map(page_of, pages)), properties)


def _as_shown(styles: bytes, content: bytes) -> bytes:
    """The styles without unused masters, and without what stands in for a field, such as `???`."""
    used = set(_MASTER_NAME.findall(content))
    return _FIELD.sub(b"", _MASTER.sub(lambda master: master[0] if master[1] in used else b"", styles))


def _marked(content: bytes, has_sheets: bool) -> bytes:
    """The content with a mark before each slide or sheet, and with titles made into headings."""
    if has_sheets:
        return _SHEET.sub(lambda sheet: _MARKED + _HEADING % (1, sheet[1]) + sheet[0], content)
    content = _TITLE.sub(lambda title: title[1] + _HEADING % (2, title[2]), content)
    return _SLIDE.sub(lambda slide: _MARKED + slide[0], content)
