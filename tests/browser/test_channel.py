import itertools

from playwright.sync_api import expect

from tests.support.channels import FILES, TASK, Gate, Waking, cast, done, post, spawn
from tests.support.projects import write_files

DIRECTION = "Look at card fees first."


def team(gate):
    """Two workers report three times each, in turn. With two posts from a person, that is 15 turns."""
    reports = itertools.count(1)
    briefs = {"scout": 2}

    def lead(waking):
        if waking.heard(TASK):
            return [spawn("scout")]
        if not waking.heard("Report"):
            return []
        report = waking.unread[-1]
        briefs[report["from"][1:]] = report["thread"]
        if waking.heard("Report 1"):
            return [spawn("critic", "Check the scout's report.")]
        if waking.heard("Report 6"):
            return [done('It is a sum with a card fee: cart.py:5 "sum(prices)".')]
        other = briefs["scout" if report["from"] == "@critic" else "critic"]
        return [("chat_reply", {"message_id": other, "text": "Go one step further."})]

    return cast(lead, lambda waking: gate.then([waking.reply(f"Report {next(reports)}: there is a fee.")]))


def test_launch_watch_steer_and_read_the_conclusion(provider, installation, page, tmp_path):
    gate = Gate()
    provider.script = team(gate)
    installation.serve()
    api = installation.api()
    api.post("/projects", {"name": "demo", "path": str(write_files(tmp_path / "demo", FILES))})
    page.goto(installation.link)
    page.goto(f"{installation.url}/runs/new/?kind=channel")
    page.get_by_label("Task").fill(TASK)
    expect(page.locator("#quote")).to_contain_text("worker turns")
    page.get_by_role("button", name="Launch").click()

    expect(page.locator("#m2")).to_contain_text("@scout joins as code reader.")
    expect(page.locator("#m2 .woke")).to_have_text("woke @scout")
    expect(page.locator("#agent-scout")).to_contain_text("working")
    expect(page.locator("#agent-lead")).to_contain_text("idle")
    asked_before = sum(Waking.of(request).handle == "lead" for request in provider.requests)
    box = page.get_by_role("textbox", name="Message")
    box.fill(DIRECTION)
    box.press("Enter")
    expect(page.locator("#m3")).to_contain_text(DIRECTION)
    expect(page.locator("#agent-lead")).to_contain_text("idle2 turns")
    assert DIRECTION in [r for r in provider.requests if Waking.of(r).handle == "lead"][asked_before].first

    box.press_sequentially("Half a thought for @sc")
    post(api, api.get("/runs")["items"][0], "From the API.")
    expect(page.locator("#m4")).to_contain_text("From the API.")
    expect(page.locator("#agent-lead")).to_contain_text("idle3 turns")
    expect(page.get_by_role("option")).to_have_text("@scout · code reader")
    page.keyboard.press("Enter")
    expect(box).to_have_value("Half a thought for @scout ")

    gate.opened.set()
    expect(page.locator("#status")).to_have_text("done")
    expect(page.locator("#conclusion")).to_contain_text("It is a sum with a card fee")
    expect(page.locator("#conclusion").get_by_role("link", name="cart.py:5")).to_be_visible()
    expect(page.locator(".message").last).to_contain_text("Swarm done: 15 turns, 3 agents.")
    expect(page.locator("#thread-2 .reply")).to_have_count(5)
    expect(box).to_have_value("Half a thought for @scout ")
