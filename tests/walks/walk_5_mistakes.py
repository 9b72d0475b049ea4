import json
import socket
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.maps import MODEL_RECIPE
from tests.support.projects import write_files

PASTE = "Or paste items, one on each line"


def unused_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_each_mistake_says_what_to_do(provider, newcomer, tmp_path):
    shop = write_files(
        tmp_path / "shop", {"refunds.md": "A refund takes a week.", "faq.md": "Ask for a refund by mail."}
    )
    installation, page = newcomer.installation, newcomer.page
    (tmp_path / "empty.csv").touch()
    (tmp_path / "one.csv").write_text("id,text\n1,Late\n")
    schema = {"type": "object", "properties": {"sev": {"type": "integr"}}}
    (tmp_path / "bad.json").write_text(json.dumps(MODEL_RECIPE | {"schema": schema}))
    labels = {"team": {"billing": "Charges", "shipping": "Parcels"}}
    schema = {"type": "object", "properties": {"team": {"enum": ["billing", "shipping"]}}}
    local = {"worker": "local", "schema": schema, "labels": labels, "reduce": {"buckets": ["team"]}}
    (tmp_path / "local.json").write_text(json.dumps(local))
    installation.environment |= {"HF_HOME": str(tmp_path / "no-models"), "HF_ENDPOINT": unused_address()}
    provider.key = "not the key that was set"
    newcomer.arrive()

    in_a_terminal = {
        ("serve", "--port", urlsplit(installation.url).port): "--port",
        ("map", "nowhere.csv", "--recipe", "triage"): "nowhere.csv",
        ("map", "empty.csv", "--recipe", "triage"): "empty.csv",
        ("map", "one.csv", "--recipe", "bad.json"): 'properties.sev.type, "integr" is not string',
    }
    for arguments, advice in in_a_terminal.items():
        refused = installation.run(*arguments)
        print("$ swarmweb", *arguments, f"\n{refused.stderr}")
        assert (refused.returncode, advice in refused.stderr, "Traceback" in refused.stderr) == (2, True, False)

    offline = installation.run("map", "one.csv", "--recipe", "local.json")
    print(offline.stderr)
    assert offline.returncode and "Connect to huggingface.co" in offline.stderr and "Traceback" not in offline.stderr

    # A wrong key.
    newcomer.go("Settings")
    newcomer.press("Check the connection")
    newcomer.sees("Check ANTHROPIC_API_KEY", "#connection")
    newcomer.look("5-wrong-key")
    newcomer.pick("map")
    newcomer.field(PASTE).fill("The parcel is late")
    newcomer.launch(until="paused")
    newcomer.sees("Check ANTHROPIC_API_KEY", "#reason")
    provider.key = None
    newcomer.press("Resume")
    newcomer.sees("done", "#status")

    # A wrong path.
    newcomer.go("Projects")
    newcomer.follow("Add a project")
    newcomer.field("Name").first.fill("shop")
    newcomer.field("Folder on the server").fill(f"{shop}s")
    newcomer.press("Register")
    newcomer.sees(f"{shop}s", "[role=alert]")
    expect(newcomer.field("Name").first).to_have_value("shop")
    newcomer.look("5-wrong-path")
    page.problems[:] = [problem for problem in page.problems if "422" not in problem]
    newcomer.field("Folder on the server").fill(str(shop))
    newcomer.press("Register")

    # No network for the embedding model.
    newcomer.follow("Ask a question")
    newcomer.field("Question").fill("How long does a refund take?")
    newcomer.field("Readers").select_option("local")
    newcomer.launch()
    newcomer.sees("could not be downloaded")
    newcomer.sees("refunds.md", "#evidence")
    newcomer.look("5-no-network")

    # An empty file.
    newcomer.pick("map")
    newcomer.field("Cap in dollars").fill("0.25")
    newcomer.field("Upload a file").set_input_files(tmp_path / "empty.csv")
    newcomer.sees("empty.csv", "[role=alert], .errors:not(:empty)")
    expect(newcomer.field("Cap in dollars")).to_have_value("0.25")
    newcomer.look("5-empty-file")

    # A double click, and then the back button.
    api = installation.api()
    before = api.get("/runs")["count"]
    newcomer.field(PASTE).fill("The refund is late")
    newcomer.sees("Expected", "#quote")
    page.get_by_role("button", name="Launch", exact=True).dblclick()
    newcomer.sees("done", "#status")
    assert api.get("/runs")["count"] == before + 1
    page.go_back()
    expect(newcomer.field(PASTE)).to_have_value("The refund is late")
    expect(newcomer.field("Cap in dollars")).to_have_value("0.25")
    newcomer.field(PASTE).fill("The invoice is late")
    newcomer.launch()
    assert api.get("/runs")["count"] == before + 2

    # A bad schema.
    newcomer.go("Recipes")
    newcomer.follow("New recipe")
    page.locator("[name=name]").fill("urgency")
    newcomer.field("Instructions").fill("Rate how urgent it is.")
    page.locator("#fields-1").get_by_label("Name").fill("level")
    newcomer.press("Save recipe")
    newcomer.sees("needs values to choose from", "[role=alert]")
    expect(newcomer.field("Instructions")).to_have_value("Rate how urgent it is.")
    newcomer.look("5-bad-schema")
