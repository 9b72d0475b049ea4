import json
from xml.etree import ElementTree

import pytest

from runs.refusal import Refusal
from swarmweb.cli.evaluate import evaluate
from tests.messages_server import Fault
from tests.support.installation import Installation
from tests.support.maps import FIVE_TICKETS, MODEL_RECIPE, RULES_RECIPE

SUITE = 'name = "triage"\nitems = "tickets.csv"\nrecipe = "triage.json"\ngolden = "golden.csv"\ntop = 3\n'
SUITE += 'baseline = "baseline.json"\n'


def write_suite(folder, recipe):
    files = {"suite.toml": SUITE, "tickets.csv": FIVE_TICKETS, "golden.csv": "id,sev\na,3\nb,2\nc,1\nd,2\ne,3\n"}
    for name, text in (files | {"triage.json": json.dumps(recipe)}).items():
        (folder / name).write_text(text)
    return folder / "suite.toml"


def test_a_pass_exits_0_and_a_reversed_sort_exits_1_on_a_bare_checkout(installation, tmp_path):
    saved = installation.run("eval", write_suite(tmp_path, RULES_RECIPE), "--save-baseline")
    assert saved.returncode == 0, saved.stderr
    assert "Top-3 overlap" in saved.stdout and saved.stdout.splitlines()[-1].startswith("Pass")

    suite = write_suite(tmp_path, RULES_RECIPE | {"reduce": {"sort": ["sev"], "top": 3}})
    reports = ["--junit", tmp_path / "out/junit.xml", "--markdown", tmp_path / "summary.md"]
    failed = Installation(tmp_path / "another home").run("eval", suite, "--json", *reports)

    evaluation = json.loads(failed.stdout)
    assert (failed.returncode, evaluation["verdict"]) == (1, "regression")
    assert {miss["cause"] for miss in evaluation["misses"]} == {"reduce"}
    assert "| Reduce: added | sort by sev |" in (tmp_path / "summary.md").read_text()
    assert "reduce" in ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure").get("message")
    assert (tmp_path / "summary.md").read_text().startswith("## triage: regression")


def test_a_missing_baseline_is_refused_before_any_call_and_replaces_old_reports(admin, provider, tmp_path):
    junit, markdown = tmp_path / "junit.xml", tmp_path / "summary.md"
    junit.write_text("An earlier pass")
    with pytest.raises(Refusal, match="--save-baseline"):
        evaluate(write_suite(tmp_path, MODEL_RECIPE), junit=junit, markdown=markdown)

    assert provider.requests == []
    assert "is missing" in ElementTree.parse(junit).find(".//error").get("message")
    assert markdown.read_text().startswith("## suite.toml: error")


def test_a_provider_that_is_down_exits_2_and_saves_no_baseline(provider, command, tmp_path):
    provider.script = lambda request: Fault(503, retry_after=0)
    suite = write_suite(tmp_path, MODEL_RECIPE)
    down = command("eval", suite, "--json", "--save-baseline", "--junit", tmp_path / "junit.xml")

    assert (down.exit_code, json.loads(down.stdout)["verdict"]) == (2, "error")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"
    assert not (tmp_path / "baseline.json").exists()


def test_a_reversed_order_of_values_fails_even_when_a_label_changes_with_it(command, tmp_path):
    def suite(order, labels):
        rules = [{"match": "fire|500", "set": {"when": "now"}}, {"set": {"when": "later"}}]
        schema = {"type": "object", "properties": {"when": {"enum": ["now", "later"]}}}
        reduce = {"sort": ["when"], "order": {"when": order}}
        path = write_suite(tmp_path, {"worker": "rules", "rules": rules, "schema": schema, "reduce": reduce})
        (tmp_path / "golden.csv").write_text(f"id,when\na,now\nb,later\n{labels}")
        return path

    assert command("eval", suite(["now", "later"], ""), "--save-baseline").exit_code == 0
    failed = command("eval", suite(["later", "now"], "e,now\n"), "--json")
    assert (failed.exit_code, set(json.loads(failed.stdout)["causes"])) == (1, {"reduce"})
