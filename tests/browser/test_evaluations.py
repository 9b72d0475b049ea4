from playwright.sync_api import expect

from runs.money import readable
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, number_in, rate_by_number, tickets


def test_from_a_new_suite_to_the_span_at_fault(provider, installation, page, tmp_path):
    def script(request):
        return {"sev": 1} if "Keep calm" in request.system and number_in(request) > 0 else rate_by_number(request)

    def click(name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    def launch(price):
        expect(page.locator("#quote")).to_contain_text(price)
        click("Launch")

    provider.script = script
    (tmp_path / "week.csv").write_text(tickets(15))
    installation.serve()
    api = installation.api()
    api.send("PUT", "/recipes/urgency", MODEL_RECIPE)
    page.goto(installation.link)

    click("Evaluations", "link")
    click("New suite", "link")
    page.get_by_label("Name", exact=True).fill("Urgency")
    page.get_by_label("Swarm").select_option("map:urgency")
    page.get_by_label("Upload a file").set_input_files(tmp_path / "week.csv")
    click("Make the suite")

    click("Run a sequential pass", "link")
    launch("15 items ×")
    click("Edit t0", "link")
    page.get_by_label("sev").select_option("2")
    click("Save")
    expect(page.locator("#labels")).to_contain_text("corrected by")
    click("Approve")

    click("Evaluate", "link")
    launch("15 items ×")
    expect(page.locator("#verdict")).to_contain_text("Pass: 93.3% right")
    click("Make this the baseline")

    api.send("PUT", "/recipes/urgency", MODEL_RECIPE | {"instructions": "Keep calm: nothing is urgent."})
    click("Evaluate again", "link")
    launch("15 items ×")
    expect(page.locator("#verdict")).to_contain_text("Regression")
    expect(page.locator("#changed ins")).to_have_text("Keep calm: nothing is urgent.")

    page.goto(f"{installation.url}/evals/")
    page.locator("#regressions a").click()
    expect(page.locator("#look-at")).to_contain_text("Look at the worker")
    click("The swarm's span for t2", "link")

    run = api.get("/runs")["items"][0]
    span = next(span for span in api.spans(run) if span["item_id"] == "t2")
    expect(page.locator("#span-cost")).to_have_text(readable(nanos(span["cost_usd"])))
    expect(page.locator("#span")).to_contain_text("Ticket 2")
