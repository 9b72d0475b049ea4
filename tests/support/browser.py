"""A real Chromium. Use it with `installation`: the ORM cannot be called while Playwright's loop is running."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium_page(**options):
    """Yields a page, with `page.problems`: console errors, and requests to any other host."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}).new_page()
        page.problems = []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))

        def block(route):
            page.problems.append(f"request to {route.request.url}")
            route.abort()

        page.context.route(lambda url: not url.startswith(("http://127.0.0.1:", "https://127.0.0.1:")), block)
        expect.set_options(timeout=30_000)
        yield page
        browser.close()


@pytest.fixture
def page():
    if not find_chromium():
        pytest.skip("Chromium is not installed (Debian: apt-get install chromium)")
    with chromium_page() as opened:
        yield opened
        assert opened.problems == []
