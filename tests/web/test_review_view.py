"""What the review page shows, in real browsers. Nothing is answered here, so one server does for all."""

import hashlib
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support import pictures, prose, scans
from support.archive import Archive
from support.browser import open_entry, press
from support.pages import Pages
from support.reviewing import placed_lines, serve, set_evidence
from support.servers import wait_until

from ocrtriage.catalog.audits import Audit, start_audit, store_check
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey
from ocrtriage.model.evidence import Evidence, Pixels
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.model.results import Reason

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'<"
MISREAD = "Tbe barbonr boarcl rnet ou Monclay rnoruing"
TABLE_ROW = "Cathedral Peak 1516 (C80) 50"
POINT_UNDER = """([x, y]) => {
    const toPage = document.querySelector("#paper").getScreenCTM().inverse();
    const point = new DOMPoint(x, y).matrixTransform(toPage);
    return [point.x, point.y];
}"""


def small_print():
    """Stripes a fifth of a point wide, which only a sharp drawing tells from grey."""
    pdf = scans.digital("The figures are in small print")
    pdf.pages[0].contents_add(b" ".join(b"%.1f 0 0.2 100 re f" % (250 + 0.4 * n) for n in range(500)))
    return pdf


def badly_read():
    pdf = scans.scan()
    for index, line in enumerate(scans.LETTER):
        text = MISREAD if index == 0 else line.translate(str.maketrans("eahn", "coku"))
        scans.write_on(pdf, 1, text, at=(22, 86 - 20.2 * index), size=12, mode=3)
    return pdf


def with_logo(pasted):
    pages = Pages()
    pages.text(prose.ENGLISH[:6], at=(60, 150))
    pages.picture(pictures.logo(), at=(60, 40))
    if pasted:
        pages.picture(pictures.snippet(prose.ENGLISH[:4]), at=(60, 400))
    return bytes(pages)


def record_a_miss(archive, path, line):
    """As if an audit had not found the first word of this line."""
    box = placed_lines(path)[line].words[0].box
    key = PageKey(hashlib.sha256(path.read_bytes()).hexdigest(), 1)
    with Catalog(archive.catalog) as catalog:
        audit = start_audit(catalog, Audit(0, 2.0, None, 1, 1, 30, 0, "eng", 300), [(key, b"")])
        store_check(catalog, audit, key, PageCheck(Finding.MISS, missing_words=1, boxes=(box,)))


def record_findings(archive, table, typeset):
    """As if the detector had found wrong words in one file, and had overlooked a line's text in the other."""
    box = placed_lines(table)[-1].words[3].box
    words = box, (0.1, 0.9, 0.2, 0.92)
    set_evidence(archive, table.name, Reason.GARBLED_TEXT, Evidence(chars=400, wrong_words=words))
    pixels = Pixels(loose_letters=60, covered_letters=240, loose_rows=(placed_lines(typeset)[2].box,))
    set_evidence(
        archive, typeset.name, Reason.BAD_OCR_LAYER, Evidence(chars=300, image_area=0.07, pixels=pixels)
    )


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("review"))
    archive.add("small print.pdf", small_print())
    archive.add("badly read.pdf", badly_read())
    archive.add("logo.pdf", with_logo(pasted=False))
    archive.add("pasted.pdf", with_logo(pasted=True))
    archive.add(f"{MARKUP}  \u202e\udce9.pdf", scans.write_on(scans.scan(), 1, MARKUP, size=4))
    audited = archive.add("audited.pdf", bytes(Pages().text(prose.ENGLISH[:6])))
    table = archive.add("table.pdf", bytes(Pages().text([*prose.ENGLISH[:6], TABLE_ROW])))
    typeset = archive.add("typeset.pdf", bytes(Pages().text(prose.ENGLISH[:5])))
    with archive.cli:
        record_a_miss(archive.scan(), audited, line=4)
        record_findings(archive, table, typeset)
        yield serve(archive)[1]


@pytest.fixture
def page(tab, url):
    tab.goto(url)
    return tab


def marks(page):
    return page.locator("#marks path").evaluate_all("paths => paths.map(path => path.getAttribute('class'))")


def test_zoom_keeps_the_point_and_is_drawn_sharp_and_pans_and_rotates(page):
    stage = open_entry(page, "small print").locator("#stage").bounding_box()
    spot = [round(stage["width"] * 0.7), round(stage["y"] + stage["height"] / 2 + 20)]
    point, position = page.evaluate(POINT_UNDER, spot), page.inner_text("#position")
    page.mouse.click(*spot)
    page.mouse.wheel(0, -200)
    expect(page.locator("#fit")).to_have_text("4×")
    press(page, "z", "+")
    assert page.inner_text("#fit") == "16×"
    assert page.evaluate(POINT_UNDER, spot) == pytest.approx(point, abs=0.2)

    def is_sharp():
        clip = {"x": spot[0], "y": spot[1], "width": 40, "height": 4}
        picture = Image.open(BytesIO(page.screenshot(clip=clip)))
        return np.ptp(np.asarray(picture.convert("L"))) > 200

    wait_until(is_sharp)
    press(page, "ArrowRight", "ArrowDown")
    x, y = page.evaluate(POINT_UNDER, spot)
    assert x > point[0] + 2 and y > point[1] + 2 and page.inner_text("#position") == position
    page.mouse.down()
    page.mouse.move(spot[0] - 90, spot[1] - 40, steps=2)
    page.mouse.up()
    assert page.evaluate(POINT_UNDER, [spot[0] - 90, spot[1] - 40]) == pytest.approx([x, y], abs=0.2)
    assert page.inner_text("#fit") == "16×"

    press(page, "0", "r")
    turned = page.locator("#edge").bounding_box()
    assert turned["height"] > 4 * turned["width"] and turned["height"] <= stage["height"]


def test_the_rule_is_given_and_a_logo_is_not_red(page):
    assert marks(open_entry(page, "logo.pdf")) == ["text", "picture", "minor-ink"]
    assert page.inner_text("#decision") == "The detector says: needs no OCR"
    assert page.inner_text("#question").endswith("lacks or gets wrong?")
    assert "Logos, signatures and a word on a photo don’t" in page.inner_text("#rule")
    yes, no, marked = (" ".join(text.split()) for text in page.locator("[data-answer]").all_inner_texts())
    assert (yes, no) == ("Y Yes It needs OCR", "N No It needs no OCR")
    assert "leave this machine" in marked
    assert page.locator("#text li:has(canvas)").all_inner_texts() == list(prose.ENGLISH[:6])
    press(page, "e")
    expect(page.locator("#marks")).to_be_hidden()

    assert marks(open_entry(page, "pasted.pdf")) == ["text", "picture", "ink", "minor-ink"]
    assert page.locator("#loose canvas").count() == 4
    page.locator("#loose canvas").first.click()
    assert page.inner_text("#fit") != "1×"
    press(page, "o")
    expect(page.locator("#compared li").last).to_contain_text("nothing", timeout=60_000)


def test_a_bad_layer_is_not_green_and_is_set_beside_what_the_page_says(page):
    assert marks(open_entry(page, "badly read"))[0] == "wrong-word"
    assert "words on the page, and its text lacks" in page.inner_text("#facts")
    line = page.locator("#compared li").first
    expect(line.locator("p")).to_have_text([scans.LETTER[0], MISREAD], timeout=60_000)
    assert "harbour" in line.locator("mark").all_inner_texts()


def test_an_audits_miss_comes_first_and_ocr_does_not_deny_it(page):
    open_entry(page, "audited.pdf")
    first = page.locator("#lines section:visible").first
    assert first.locator("li").all_inner_texts() == [prose.ENGLISH[4]]
    assert first.locator("mark").all_inner_texts() == prose.ENGLISH[4].split()[:1]
    expect(page.locator("#compared")).to_contain_text("That does not clear the page", timeout=60_000)


def test_wrong_words_alone_are_marked_and_their_lines_come_first(page):
    assert marks(open_entry(page, "table.pdf")) == ["wrong-word"]
    assert (
        page.locator("#marks path").bounding_box()["width"]
        < page.locator("#edge").bounding_box()["width"] / 3
    )
    row, alone = page.locator("#lines section:visible").first.locator("li").all()
    assert row.locator("p").all_inner_texts() == [TABLE_ROW]
    assert row.locator("mark").all_inner_texts() == ["(C80)"]
    expect(row).to_be_in_viewport()
    assert alone.locator("p").all_inner_texts() == ["Extracts as nothing"]
    assert page.locator("#text li").all_inner_texts() == list(prose.ENGLISH[:6])


def test_a_typeset_page_is_no_scan_and_a_line_that_extracts_is_not_red(page):
    assert marks(open_entry(page, "typeset.pdf")) == ["doubtful-text", "unmatched-ink"]
    assert "scan" not in page.inner_text("#verdict") and page.is_hidden("#loose")
    assert page.locator("#unmatched li p").all_inner_texts() == [prose.ENGLISH[2]]


def test_keys_scroll_the_evidence_and_go_through_the_list_and_back(page):
    page.set_viewport_size({"width": 900, "height": 400})
    name = open_entry(page, "logo.pdf").inner_text("#name")
    offsets = []
    for key in ("ArrowDown", "Space", "ArrowUp", "Home"):
        press(page, key)
        offsets.append(page.locator("#panel").evaluate("panel => panel.scrollTop"))
    assert 0 < offsets[0] < offsets[2] < offsets[1] and offsets[3] == 0
    assert all(hint.is_visible() for hint in page.locator("footer kbd, #tools kbd, nav kbd, #hint").all())

    for key in ("l", "Escape"):
        press(page, "l", key)
        assert page.is_visible("#name") and page.inner_text("#name") == name
    press(page, "l", "Home", "ArrowDown", "Enter")
    assert page.inner_text("#position") == "No. 2"


def test_names_and_text_stay_text(tab, url):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto(url)
    assert open_entry(tab, "onerror").inner_text("#name") == MARKUP + r"  \u202e\xe9.pdf"
    assert MARKUP[:20] in tab.inner_text("#text")
    assert (tab.title(), tab.locator("img, body script").count()) == ("Review · ocrtriage", 0)
    assert asked and [address for address in asked if not address.startswith((url, "data:", "blob:"))] == []


def test_every_control_is_on_the_screen_and_clear_of_the_others(page):
    open_entry(page, "onerror")
    parts = page.locator(
        "header button, #progress, #stage, #tools button, #panel, #ask, footer button, #last"
    )
    for width, height in (
        (320, 568),
        (390, 700),
        (568, 320),
        (710, 500),
        (768, 1024),
        (859, 600),
        (1010, 600),
    ):
        page.set_viewport_size({"width": width, "height": height})
        boxes = parts.evaluate_all("parts => parts.map(part => part.getBoundingClientRect().toJSON())")
        assert len(boxes) == 17
        for box in boxes:
            assert 0 <= box["left"] < box["right"] <= width + 0.5, (width, box)
            assert 0 <= box["top"] < box["bottom"] <= height + 0.5, (width, box)
        for one, other in combinations(boxes, 2):
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            assert min(across, down) < 1, (width, one, other)
