"""The review page in Chromium, against the real command."""

import signal
from queue import SimpleQueue

import pytest
from playwright.sync_api import expect
from support import scans
from support.browser import press, settled
from support.reviewing import flagged, serve
from support.small_pdfs import put_many, text_pdf

from ocrtriage.cli.commands.review import _in_browser

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'<"


def answers(archive):
    return [given for (given,) in archive.sql("SELECT answer FROM labels ORDER BY answered_at")]


def test_keys_answer_and_undo_across_a_reload(archive, tab):
    put_many(archive.folder, 4)
    process, url = serve(archive.scan())
    tab.goto(url)
    names = []
    for key in "ync":
        names.append(settled(tab).inner_text("#name"))
        press(tab, key)
    assert answers(archive) == ["needs_ocr", "no_ocr", "complex"]
    assert [flagged(archive)[f"000/{name}"] for name in names] == [[1], [], [1]]

    fourth = tab.inner_text("#name")
    tab.reload()
    assert settled(tab).inner_text("#name") == fourth
    assert tab.inner_text("#progress") == "3 of 4 answered"
    press(tab, "u")
    assert (tab.inner_text("#name"), tab.inner_text("#progress")) == (names[2], "2 of 4 answered")
    assert flagged(archive)[f"000/{names[2]}"] == []

    press(tab, "ArrowLeft")
    assert tab.get_attribute("[data-answer=no_ocr]", "aria-pressed") == "true"
    press(tab, "y")
    assert answers(archive) == ["needs_ocr", "needs_ocr"]
    press(tab, "Control+z")
    assert answers(archive) == ["needs_ocr", "no_ocr"]

    press(tab, "ArrowRight", "Control+c", "n", "n")
    assert tab.inner_text("#end-title") == "Every page is answered"
    assert [tab.inner_text(f"#{count}") for count in ("agreed", "missed", "needless")] == ["3", "1", "0"]
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert "Saved 4 answers" in process.output


def test_the_next_page_is_ready_and_a_lost_answer_is_announced(archive, tab):
    put_many(archive.folder, 2)
    process, url = serve(archive.scan())
    with tab.expect_request_finished(lambda request: request.url.endswith("/pages/1")):
        tab.goto(url)
    first = settled(tab).inner_text("#name")
    process.kill()
    process.wait()
    press(tab, "ArrowRight")
    assert tab.inner_text("#name") != first
    assert "Lease number" in tab.inner_text("#text")
    press(tab, "y")
    assert "not saved" in tab.inner_text("#alert")
    assert tab.inner_text("#progress") == "0 of 2 answered"


def test_a_held_key_answers_one_page(archive, tab):
    put_many(archive.folder, 3)
    tab.goto(serve(archive.scan())[1])
    for _ in range(3):
        settled(tab).keyboard.down("n")
    assert settled(tab).inner_text("#progress") == "1 of 3 answered"


@pytest.mark.parametrize("width", [1280, 360])
def test_names_and_text_stay_text(archive, tab, width):
    archive.add(
        f"{MARKUP}\u202e\udce9.pdf", scans.as_file(scans.write_on(scans.scan(), 1, MARKUP, size=4)).read()
    )
    url = serve(archive.scan())[1]
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.set_viewport_size({"width": width, "height": 700})
    tab.goto(url)
    assert settled(tab).inner_text("#name") == MARKUP + r"\u202e\xe9.pdf"
    assert "<script>" in tab.inner_text("#text")
    assert (tab.title(), tab.locator("img").count()) == ("Review · ocrtriage", 1)
    assert [address for address in asked if not address.startswith((url, "data:"))] == []
    assert tab.evaluate("document.documentElement.scrollWidth") == width

    assert "Flagged for OCR" in tab.inner_text("#verdict")
    assert "no text behind them" in tab.inner_text("#facts")
    expect(tab.locator("#picture")).to_have_js_property("naturalWidth", 1350)
    marked = tab.get_attribute("#picture", "src")
    press(tab, "e")
    assert tab.get_attribute("#picture", "src") != marked


def test_a_page_that_cannot_be_shown_cannot_be_answered(archive, tab):
    path = archive.add("lease.pdf", text_pdf())
    archive.scan()
    path.write_bytes(text_pdf(1))
    tab.goto(serve(archive)[1])
    assert "changed since it was scanned" in settled(tab).inner_text("#no-picture")
    press(tab, "n", "ArrowRight")
    assert (answers(archive), tab.inner_text("#end-title")) == ([], "1 of 1 left unanswered")


def test_the_browser_needs_the_token_and_is_handed_it_privately(archive, tab, monkeypatch):
    archive.add("lease.pdf", text_pdf())
    url = serve(archive.scan())[1]
    assert tab.goto(url.rsplit("/", 2)[0]).status == 403
    assert "the whole address" in tab.inner_text("body")

    monkeypatch.setattr("webbrowser.open", (opened := SimpleQueue()).put)
    with _in_browser(url, archive.catalog):
        door = opened.get(timeout=30)
        assert url.split("/")[-2] not in door
        tab.goto(door)
        assert settled(tab).inner_text("#name") == "lease.pdf"
    assert not archive.catalog_holds(url)
