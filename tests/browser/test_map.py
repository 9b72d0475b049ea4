from playwright.sync_api import expect

from runs.money import readable
from tests.support.api import nanos
from tests.support.maps import tickets


def test_sign_in_upload_launch_open_a_child_and_read_a_span(provider, installation, page, tmp_path):
    provider.latency = 0.5
    (tmp_path / "week.csv").write_text(tickets(45))
    installation.serve()
    page.goto(installation.link)

    page.get_by_role("link", name="Map-reduce").click()
    page.get_by_label("Upload a file").set_input_files(tmp_path / "week.csv")
    expect(page.locator("#preview")).to_contain_text("Ticket 4")
    expect(page.locator("#quote")).to_contain_text("45 items are 3 pages of 20")
    page.get_by_label("Cap in dollars").fill("0.0001")
    expect(page.locator("#quote")).to_contain_text("over the cap")
    page.get_by_label("Cap in dollars").fill("0.5")
    page.get_by_role("button", name="Launch").click()

    page.get_by_role("link", name="Open Page 1 of 3").click()
    expect(page.locator("#status")).to_have_text("done")
    page.get_by_role("link", name="Open t3", exact=True).click()
    page.locator("#tree").get_by_role("link", name="answer").click()

    api = installation.api()
    span = next(span for span in api.spans(api.get("/runs")["items"][0]) if span["item_id"] == "t3")
    expect(page.locator("#span-cost")).to_have_text(readable(nanos(span["cost_usd"])))
    expect(page.locator("#span")).to_contain_text("Ticket 3")


def test_the_first_run_is_one_click_and_the_api_docs_are_local(installation, page):
    installation.serve()
    page.goto(installation.link)
    page.get_by_role("button", name="Triage the example inbox").click()
    expect(page.locator("#results tbody tr").first).to_contain_text("T-102")

    page.goto(f"{installation.url}/api/docs")
    page.locator("main").get_by_role("link", name="Runs", exact=True).click()
    expect(page.get_by_text("/api/quotes").first).to_be_visible()
