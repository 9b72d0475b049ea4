import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import research
from tests.support.projects import commit

PATIENCE_MS = 60_000


class Newcomer:
    """Gets about by what the page says. With WALK_SCREENSHOTS set to a folder, `look` saves the page there."""

    def __init__(self, page, installation):
        self.page, self.installation = page, installation
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)

    def arrive(self):
        server = self.installation.serve()
        self.page.goto(self.installation.link)
        return server

    def go(self, name):
        self.page.get_by_role("navigation", name="Main").get_by_role("link", name=name, exact=True).click()

    def follow(self, name):
        self.page.locator("main").get_by_role("link", name=name).first.click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def sees(self, text, where="main"):
        expect(self.page.locator(where).first).to_contain_text(text)

    def pick(self, swarm):
        self.go("Launch")
        self.page.get_by_role("navigation", name="Swarms").locator(f"a[href$='kind={swarm}']").click()

    def launch(self, until="done"):
        self.sees("Expected", "#quote")
        self.press("Launch")
        self.sees(until, "#status")

    def look(self, name, whole=True):
        if folder := os.environ.get("WALK_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"), full_page=whole)


@pytest.fixture
def installation(installation, tmp_path, monkeypatch):
    """The installed command, run from an empty folder and with its default lease."""
    if command := os.environ.get("WALK_COMMAND"):
        installation.command = [command]
        installation.environment["PATH"] = f"{Path(command).parent}{os.pathsep}{os.environ['PATH']}"
    del installation.environment["SWARMWEB_LEASE_SECONDS"]
    monkeypatch.chdir(tmp_path)
    return installation


@pytest.fixture
def newcomer(installation, page):
    return Newcomer(page, installation)


@pytest.fixture
def shop(tmp_path):
    commit(tmp_path / "shop", "Retry with a growing delay", research.FILES)
    return tmp_path / "shop"
