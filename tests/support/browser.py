"""A real Chromium. Use it with `installation`: the ORM cannot be called while Playwright's loop is running."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # No other host can be reached. Blocking them with a route would switch off the cache and slow every request.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium_page(**options):
    """Yields a page, with `page.problems`: console errors, and requests to any other host."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}).new_page()
        page.problems = []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))

        def note(request):
            if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
                page.problems.append(f"request to {request.url}")

        page.context.on("request", note)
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
