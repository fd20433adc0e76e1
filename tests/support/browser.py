"""The system's Chromium and Firefox, driven by Playwright and kept off the network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
_OPTIONS = {
    "chromium": {"args": ["--disable-gpu", "--disable-quic", "--no-proxy-server"]},
    # This channel speaks WebDriver BiDi, which an unpatched Firefox understands.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            # These three save CPU time: no spare processes, and fewer frames.
            "dom.ipc.processPrelaunch.enabled": False,
            "fission.autostart": False,
            "layout.frame_rate": 20,
        },
    },
}
# Playwright's own waits look only twice a second.
_UNTIL_SETTLED = """async () => {
    for (let tries = 0; tries < 3000 && document.body.ariaBusy !== "false"; tries++) {
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return document.body.ariaBusy === "false";
}"""


@contextmanager
def launched(name):
    program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    assert program, f"{name} is not on the PATH. Run scripts/setup/browser.sh."
    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=program, **_OPTIONS[name])
        yield browser
        browser.close()


def settled(page):
    """Wait until the review page has saved what it was told, and what comes next may be answered."""
    page.wait_for_selector("body[aria-busy]")
    assert page.evaluate(_UNTIL_SETTLED), "the page stayed busy"
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def open_entry(page, name):
    """Go to a file's page by way of the sample's list."""
    if settled(page).is_hidden("#end"):
        press(page, "l")
    page.locator("#entries button", has_text=name).click()
    return settled(page)
