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
        "firefox_user_prefs": {"network.dns.disabled": True, "network.proxy.type": 0},
    },
}


@contextmanager
def launched(name):
    program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    assert program, f"{name} is not on the PATH. Run scripts/setup/browser.sh."
    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=program, **_OPTIONS[name])
        yield browser
        browser.close()


def settled(page):
    """Wait until the review page has saved what it was told, and shows what comes next."""
    page.locator("body[aria-busy=false]").wait_for()
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)
