"""Answering on the review page, in real browsers and against the real command."""

import signal
from queue import SimpleQueue
from urllib.parse import urlsplit

from playwright.sync_api import expect
from support.browser import open_entry, press, settled
from support.reviewing import answer, answers, flagged, serve
from support.small_pdfs import put_many, text_pdf

from ocrtriage.catalog.database import Catalog
from ocrtriage.cli.commands.review import _in_browser

# The worst moment for a second press, which no real clock could be trusted to hit.
PRESS_AS_THE_NEXT_PAGE_APPEARS = """() => new MutationObserver((_, observer) => {
    observer.disconnect();
    dispatchEvent(new KeyboardEvent("keydown", {key: "n"}));
    document.querySelector("[data-answer=no_ocr]").click();
}).observe(document.querySelector("#name"), {childList: true})"""
CLICK_AS_THE_END_APPEARS = """() => new MutationObserver((_, observer) => {
    observer.disconnect();
    setTimeout(() => document.querySelector("#entries button").click());
}).observe(document.querySelector("#entries"), {childList: true})"""


def reviewing(archive, tab, files, *arguments):
    put_many(archive.folder, files)
    process, url = serve(archive.scan(), *arguments)
    tab.goto(url)
    settled(tab)
    return process


def texts(tab, *names):
    return [tab.inner_text(f"#{name}") for name in names]


def test_keys_answer_and_undo_across_a_reload(archive, tab):
    process, names = reviewing(archive, tab, 4), []
    for key in "ync":
        names.append(tab.inner_text("#name"))
        press(tab, key)
    assert [answers(archive)[name] for name in names] == ["needs_ocr", "no_ocr", "complex"]
    assert [flagged(archive)[f"000/{name}"] for name in names] == [[1], [], [1]]

    fourth = tab.inner_text("#name")
    tab.reload()
    assert texts(settled(tab), "name", "progress") == [fourth, "3 of 4 answered"]
    press(tab, "u")
    assert texts(tab, "name", "progress") == [names[2], "2 of 4 answered"]
    assert tab.inner_text("#last").startswith("Took back “complex")
    assert flagged(archive)[f"000/{names[2]}"] == []

    press(tab, "ArrowLeft")
    tab.reload()
    assert settled(tab).inner_text("#name") == names[1]
    assert tab.inner_text("#answer-note") == "You answered “needs no OCR”."
    press(tab, "y")
    assert answers(archive)[names[1]] == "needs_ocr"
    press(tab, "Control+z")
    assert answers(archive)[names[1]] == "no_ocr"

    press(tab, "ArrowRight", "Control+c", "n", "n")
    assert texts(tab, "end-title", "agreed", "missed", "needless") == [
        "Every page is answered",
        "3",
        "1",
        "0",
    ]
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert "Saved 4 answers" in process.output


def test_a_double_or_held_press_gives_one_answer_and_says_which(archive, tab):
    reviewing(archive, tab, 5)
    first = tab.inner_text("#name")
    tab.evaluate(PRESS_AS_THE_NEXT_PAGE_APPEARS)
    press(tab, "n")
    assert answers(archive) == {first: "no_ocr"}
    assert tab.inner_text("#last") == f"Saved “needs no OCR” for page 1 of {first}"

    tab.dblclick("[data-answer=no_ocr]")
    press(settled(tab), "Space", "Enter")
    assert len(answers(archive)) == 2
    for _ in range(3):
        settled(tab).keyboard.down("n")
    assert settled(tab).inner_text("#progress") == "3 of 5 answered"
    tab.dblclick("#undo")
    assert settled(tab).inner_text("#progress") == "2 of 5 answered"


def test_tabs_and_commands_get_other_pages_and_undo_only_their_own(archive, tab):
    reviewing(archive, tab, 4)
    tabs = [tab]
    for url in (tab.url, serve(archive)[1]):
        tabs.append(tab.context.new_page())
        tabs[-1].goto(url)
        settled(tabs[-1])
    names = [each.inner_text("#name") for each in tabs]
    assert len(set(names)) == 3

    for each, key in zip(tabs, "ync", strict=True):
        each.bring_to_front()
        press(each, key)
    assert "1 is with another reviewer" in tabs[2].inner_text("#end-note")
    tab.bring_to_front()
    press(tab, "u", "u")
    assert answers(archive) == {names[1]: "no_ocr", names[2]: "complex"}

    answer(archive, {(f"000/{names[0]}", 1): "complex"})
    press(tab, "n")
    assert "Another reviewer has just answered" in tab.inner_text("#alert")
    assert answers(archive)[names[0]] == "complex"
    press(tab, "n")
    assert answers(archive)[names[0]] == "no_ocr"
    press(tab, "u")
    assert answers(archive)[names[0]] == "complex"


def test_a_stop_is_announced_and_a_restart_goes_on_with_the_sample(archive, tab):
    process, first = reviewing(archive, tab, 9, "--sample", 3), tab.inner_text("#name")
    press(tab, "y")
    second = tab.inner_text("#name")
    process.kill()
    process.wait()
    expect(tab.locator("#alert")).to_contain_text("The review command has stopped", timeout=30_000)
    expect(tab.locator("[data-answer=no_ocr]")).to_be_disabled()

    process, url = serve(archive)
    assert (
        "Going on with the unfinished sample" in process.output and "1 of 3 pages answered" in process.output
    )
    tab.goto(url)
    assert texts(settled(tab), "name", "progress") == [second, "1 of 3 answered"]
    assert "1 earlier answer is kept" in tab.inner_text("#last")

    tab.goto(serve(archive, "--answered")[1])
    assert texts(settled(tab), "name", "progress") == [first, "1 of 1 answered"]
    assert tab.inner_text("#answer-note").startswith("Answered “needs OCR” on ")
    press(tab, "ArrowRight")
    assert texts(tab, "end-title", "missed") == ["Every page is answered", "1"]
    assert tab.inner_text("#entries").endswith(f"/000/{first}, page 1\nNeeds OCR")


def test_the_end_survives_a_double_click_and_a_restart_says_that_the_answers_are_kept(archive, tab):
    process = reviewing(archive, tab, 3, "--sample", 1)
    tab.evaluate(CLICK_AS_THE_END_APPEARS)
    tab.click("[data-answer=no_ocr]")
    assert settled(tab).is_visible("#end-title")
    process.send_signal(signal.SIGINT)
    process.wait(30)
    expect(tab.locator("#alert")).to_contain_text("You can close this tab", timeout=30_000)

    process, url = serve(archive, "--port", urlsplit(tab.url).port)
    assert "1 earlier answer is kept" in process.output and "new sample of 2 pages" in process.output
    expect(tab.locator("#alert")).to_contain_text("open the address that it printed", timeout=30_000)
    assert "run it again" not in tab.inner_text("#alert")
    tab.goto(url)
    assert settled(tab).inner_text("#last") == "1 earlier answer is kept. This is a new sample."


def test_a_wait_for_the_catalog_is_announced(archive, tab):
    reviewing(archive, tab, 1)
    with Catalog(archive.catalog) as catalog, catalog.transaction():
        tab.keyboard.press("y")
        expect(tab.locator("#alert")).to_contain_text("Waiting for the catalog", timeout=30_000)
    assert settled(tab).is_hidden("#alert") and len(answers(archive)) == 1


def test_a_page_whose_file_has_gone_is_named_and_set_aside(archive, tab):
    put_many(archive.folder, 3)
    url = serve(archive.scan())[1]
    (archive.folder / "000/000000.pdf").unlink()
    archive.scan().add("000/000001.pdf", text_pdf(7))
    tab.goto(url)
    for name, cause in (("000000.pdf", "left the archive"), ("000001.pdf", "changed since it was scanned")):
        assert open_entry(tab, name).inner_text("#name") == name
        assert cause in tab.inner_text("#no-picture")
        press(tab, "n")
    press(open_entry(tab, "000002.pdf"), "n")
    assert answers(archive) == {"000002.pdf": "no_ocr"}
    assert texts(tab, "end-title", "progress") == [
        "Every page that can be shown is answered",
        "1 of 1 answered, 2 set aside",
    ]


def test_the_browser_needs_the_token_and_is_handed_it_privately(archive, tab, monkeypatch):
    archive.add("lease.pdf", text_pdf())
    url = serve(archive.scan())[1]
    stranger = tab.context.new_page()
    assert stranger.goto(url.rsplit("/", 2)[0]).status == 403
    assert "the whole address" in stranger.inner_text("body")
    stranger.close()

    monkeypatch.setattr("webbrowser.open", (opened := SimpleQueue()).put)
    with _in_browser(url, archive.catalog):
        door = opened.get(timeout=30)
        assert url.split("/")[-2] not in door
        tab.goto(door)
        assert settled(tab).inner_text("#name") == "lease.pdf"
    assert not archive.catalog_holds(url)
