"""The system's Chromium, driven by Playwright and kept off the network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium():
    assert CHROMIUM, "Chromium is not on the PATH. Run scripts/setup/browser.sh."
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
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
