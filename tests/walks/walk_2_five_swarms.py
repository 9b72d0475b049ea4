from playwright.sync_api import expect

from runs.money import readable
from tests.messages_server import Say
from tests.support.api import nanos
from tests.support.every_swarm import play_any

QUESTION = "How are requests retried?"


def lines(word):
    return "\n".join(f"{word} {number} is late" for number in range(25))


def open_the_dearest_span(newcomer, api, name):
    run = api.wait(api.get("/runs")["items"][0])
    assert (run["status"], run["partial"]) == ("done", False), run["reason"]
    newcomer.page.get_by_role("region", name="Costliest spans").get_by_role("link").first.click()
    dearest = max(nanos(span["cost_usd"]) for span in api.spans(run))
    expect(newcomer.page.locator("#span-cost")).to_have_text(readable(dearest))
    expect(newcomer.page.locator("#tree tr.selected")).to_be_visible()
    newcomer.look(f"2-{name}")


def test_check_launch_each_cancel_and_resume(provider, newcomer, shop):
    provider.script = play_any
    newcomer.arrive()
    api = newcomer.installation.api()
    newcomer.go("Settings")
    newcomer.press("Check the connection")
    newcomer.sees("done", "#latest-check")
    newcomer.press("Try every feature")
    newcomer.sees("Batches", "#connection dl")
    newcomer.sees("done", "#latest-check")
    newcomer.look("2-settings")

    newcomer.go("Projects")
    newcomer.follow("Add a project")
    newcomer.field("Name").first.fill("shop")
    newcomer.field("Folder on the server").fill(str(shop))
    newcomer.press("Register")
    newcomer.sees("Ask a question")

    launches = {
        "map": ("Or paste items, one on each line", lines("Parcel")),
        "research": ("Question", QUESTION),
        "roles": ("Task", QUESTION),
        "agent": ("Question", QUESTION),
        "channel": ("Task", QUESTION),
    }
    for swarm, (label, text) in launches.items():
        newcomer.pick(swarm)
        newcomer.field(label).fill(text)
        newcomer.launch()
        open_the_dearest_span(newcomer, api, swarm)

    provider.latency = 8
    newcomer.pick("roles")
    newcomer.field("Task").fill("Should we cache?")
    newcomer.launch(until="running")
    newcomer.press("Cancel")
    newcomer.sees("cancelled", "#status")
    newcomer.look("2-cancelled")

    provider.latency = 0
    provider.script = lambda request: Say(play_any(request), output_tokens=10_000)  # Far wordier than quoted.
    newcomer.pick("map")
    newcomer.field("Or paste items, one on each line").fill(lines("Refund"))
    newcomer.field("Cap in dollars").fill("0.003")
    newcomer.launch(until="exhausted")
    newcomer.look("2-exhausted")
    newcomer.field("New cap in dollars").fill("0.5")
    newcomer.press("Resume")
    newcomer.sees("done", "#status")
    runs = [api.wait(run) for run in api.all("/runs")]
    assert (runs[0]["output"]["done"], len([r for r in provider.requests if "Refund" in r.first])) == (25, 25)
    assert provider.bill <= sum(nanos(run["cost_usd"]) for run in runs)
