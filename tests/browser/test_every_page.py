"""Every page, in every state: no console error, no other host, no sideways scroll, no serious axe-core finding."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support import showroom

# The second view changes only colour and layout, so only the rules that depend on those are run again.
VIEWS = [
    (1440, "light", {"rules": {"region": {"enabled": False}}}),  # It is slow, and never serious.
    (390, "dark", {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}),
]
FAULTS = """async (options) => {
  document.getAnimations().forEach((animation) => animation instanceof CSSTransition && animation.finish());
  const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  const root = document.documentElement;
  return root.scrollWidth > root.clientWidth ? [...faults, "it scrolls sideways"] : faults;
}"""
# A hidden page does not refresh itself, so it holds still while it is checked.
HOLD_STILL = "Object.defineProperty(document, 'hidden', { value: true })"


def faults_of(page, url):
    assert page.goto(url).status == 200, url
    expect(page.locator("#swagger-ui:not(:has(.opblock-tag))")).to_have_count(0, timeout=120_000)
    page.evaluate(AXE_SCRIPT)
    for width, scheme, options in VIEWS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        yield from (f"{width} px, {scheme}: {fault}" for fault in page.evaluate(FAULTS, options))
    yield from page.problems
    page.problems.clear()


@pytest.mark.timeout(900)
def test_every_page_is_sound(provider, installation, page, tmp_path):
    def check(paths):
        return [
            f"{name}, {fault}" for name, path in paths.items() for fault in faults_of(page, installation.url + path)
        ]

    installation.environment["HF_HUB_OFFLINE"] = "1"
    installation.serve()
    api = installation.api()
    page.add_init_script(HOLD_STILL)
    faults = check({"sign-in": "/sign-in/"})
    page.goto(installation.link)
    faults += check({f"empty {name}": path for name, path in showroom.SECTIONS.items()})

    filled = showroom.finished(api, provider, tmp_path / "project") | showroom.evaluated(api)
    filled |= showroom.stopped(api, provider) | showroom.running(api, provider)
    faults += check(filled | showroom.SECTIONS | showroom.FORMS)
    assert not faults, "\n".join(faults)
