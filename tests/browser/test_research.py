from playwright.sync_api import expect

from tests.support.projects import write_files
from tests.support.research import BRIEFS, DELAY, FILES, claim, report, script

GHOST = claim("A ghost does it.", "def haunt():", 1, "ghost.py")


def test_add_a_project_ask_and_follow_a_citation(provider, installation, page, tmp_path):
    provider.script = script(lambda request: report(DELAY, GHOST))
    folder = write_files(tmp_path / "demo", FILES)
    installation.serve()
    page.goto(installation.link)
    page.goto(f"{installation.url}/projects/new/")
    register = page.get_by_role("form", name="Register a folder")
    register.get_by_label("Name").fill("demo")
    register.get_by_label("Folder on the server").fill(str(folder))
    register.get_by_role("button", name="Register").click()
    expect(page.get_by_role("link", name="app/retry.py")).to_be_visible()

    page.goto(f"{installation.url}/runs/new/?kind=research")
    page.get_by_label("Question", exact=True).fill("How are requests retried?")
    expect(page.get_by_label("Brief 1")).to_be_hidden()
    page.get_by_label("How to split it").select_option("briefs")
    page.get_by_label("Brief 1").fill("Where is it set and who reads it?")
    expect(page.locator("#flag-1")).to_contain_text("asks two things")
    page.get_by_label("Brief 1").fill(BRIEFS[0])
    expect(page.locator("#flag-1")).to_be_empty()
    page.get_by_role("button", name="Launch").click()

    expect(page.locator("#answer")).to_contain_text("Requests are retried with a growing delay.")
    expect(page.locator("#waves")).to_contain_text("breached")
    page.get_by_text("1 rejected claim").click()
    expect(page.locator("#rejected-claims .errors")).to_have_text("ghost.py is not in the project.")
    write_files(folder, {"app/retry.py": "The code has moved on.\n"})
    page.locator("#answer").get_by_role("link", name="app/retry.py:3").click()
    expect(page.locator("mark")).to_have_text("RETRY_DELAY_SECONDS = 7")
    expect(page.get_by_text("stale: these lines have changed")).to_be_visible()
