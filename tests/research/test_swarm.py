import pytest

from runs.engine.children import Child
from runs.engine.outcomes import Outcome
from runs.models import Run
from runs.service.quotes import make_offer, parse_spec
from tests.messages_server import Fault, Say
from tests.support.api import eventually, nanos
from tests.support.channels import Gate
from tests.support.programs import define, start
from tests.support.research import BRIEFS, DELAY, STATUS, brief_of, report, requests_of, script, spec

GAP = "Who calls send_with_retry?"


def test_the_lead_splits_readers_read_and_the_lead_answers(api, research, provider):
    provider.script = script(lambda request: report(STATUS if brief_of(request) == BRIEFS[1] else DELAY))
    run = research()

    output = run["output"]
    assert (run["status"], run["partial"]) == ("done", False)
    assert output["answer"] == "Requests are retried with a growing delay. [1][2]"
    assert [claim["citations"] for claim in output["claims"]] == [DELAY["citations"], STATUS["citations"]]
    assert output["files"] == ["app/retry.py"]
    assert [(child["label"], child["kind"]) for child in api.children(run)] == [(brief, "reader") for brief in BRIEFS]
    assert {request.model for request in requests_of(provider, "reader")} == {"claude-haiku-5-5"}
    assert [request.model for request in requests_of(provider, "briefs", "paragraphs")] == ["claude-sonnet-5-6"] * 2
    assert nanos(run["cost_usd"]) == provider.bill <= nanos(run["quote"]["worst_usd"])


@pytest.mark.parametrize(
    ("reply", "readers"), [("No.", 3), ({"briefs": ["Same?"] * 4}, 3), ({"briefs": [*"abcdefg"]}, 5)]
)
def test_a_bad_split_still_gives_three_to_five_readers(api, research, provider, reply, readers):
    provider.script = script(briefs=lambda request: reply)
    assert len(api.children(research())) == readers
    assert len(requests_of(provider, "briefs")) == 2


@pytest.mark.parametrize(("preset", "readers"), [("learn", 5), ("trace", 4)])
def test_a_preset_needs_no_split(api, research, provider, preset, readers):
    assert len(api.children(research(preset=preset))) == readers
    assert requests_of(provider, "briefs") == []


@pytest.mark.parametrize(
    ("gaps", "second_wave"),
    [([], 0), (["None.", "No gaps remain", "More research is needed", BRIEFS[0]], 0), ([GAP], 1), ("own", 3)],
)
def test_wave_2_runs_only_for_a_specific_gap(research, provider, gaps, second_wave):
    def read(request):
        own = [f"{which} gap of {brief_of(request)}" for which in ("First", "Second")]
        return report(DELAY, gaps=own if gaps == "own" else gaps)

    provider.script = script(read)
    output = research(briefs=BRIEFS)["output"]
    asked = [reader["question"] for reader in output["readers"] if reader["wave"] == 2]
    assert len(asked) == second_wave
    assert set(asked) <= {GAP, *(f"First gap of {brief}" for brief in BRIEFS)}
    assert bool(output["gaps"]) == (gaps == "own")


def test_with_no_evidence_the_answer_says_so_and_the_lead_is_not_asked(research, provider):
    provider.script = script(lambda request: report(findings="It surely uses magic."))
    run = research(briefs=BRIEFS)
    assert (run["status"], run["output"]["claims"]) == ("done", [])
    assert run["output"]["answer"].startswith("No evidence was found")
    assert len(provider.requests) == 2 * len(BRIEFS)


def test_a_failed_reader_is_named_and_a_resume_redoes_only_it(api, research, provider):
    broken = Fault(400, "invalid_request_error")
    provider.script = script(lambda request: broken if brief_of(request) == BRIEFS[1] else report(DELAY))
    run = research()
    assert (run["status"], run["partial"], len(run["output"]["claims"])) == ("done", True, 1)
    assert [brief in run["reason"] for brief in BRIEFS] == [False, True, False]

    provider.script = script(lambda request: report(STATUS))
    provider.requests.clear()
    run = api.resume(run)
    assert (run["status"], run["partial"], len(run["output"]["claims"])) == ("done", False, 2)
    assert len(provider.requests) == 2


def test_when_every_reader_fails_so_does_the_run(research, provider):
    provider.script = script(lambda request: "Not JSON")
    run = research(briefs=BRIEFS)
    assert run["status"] == "failed"
    assert "No evidence" in run["output"]["answer"]


@pytest.mark.parametrize("reply", ["Not JSON", {"paragraphs": [{"text": "Trust me.", "claims": []}]}])
def test_without_a_usable_answer_the_claims_are_listed_and_a_resume_asks_again(api, research, provider, reply):
    provider.script = script(paragraphs=lambda request: reply)
    run = research(briefs=BRIEFS)
    assert (run["partial"], run["output"]["answer"]) == (True, f"{DELAY['text']} [1]")
    provider.script = script()
    assert "growing delay" in api.resume(run)["output"]["answer"]


def test_readers_cannot_spend_what_the_lead_needs(api, research, provider):
    def spendthrift(request):
        said = report(DELAY) if "tool_choice" in request.body else ""
        return Say(said, tools=[("list_files", {})], output_tokens=10**6)

    provider.script = script(spendthrift)
    refusal = api.refusal("/runs", spec(briefs=BRIEFS, cap_usd="0.06"))
    cap = refusal["detail"].partition("a cap of $")[2].removesuffix(".")
    run = research(briefs=BRIEFS, cap_usd=cap)
    assert "growing delay" in run["output"]["answer"]
    assert provider.bill <= nanos(cap)


def test_a_cancelled_run_keeps_the_claims_so_far(api, research, provider):
    gate = Gate()
    provider.script = script(lambda r: gate.then(report(STATUS)) if brief_of(r) == BRIEFS[1] else report(DELAY))
    run = api.post("/runs", spec(briefs=BRIEFS[:2]))
    eventually(lambda: any(child["status"] == "done" for child in api.children(run)))
    cancelled = api.post(f"/runs/{run['id']}/cancel")
    gate.opened.set()
    assert [claim["text"] for claim in cancelled["output"]["claims"]] == [DELAY["text"]]


def test_a_single_reader_as_the_child_of_another_run(api, admin, research, provider, monkeypatch):
    plan = make_offer(admin, parse_spec(spec(single_reader=True))).accept().plan

    async def parent(ctx):
        [child] = await ctx.wait(await ctx.spawn([Child("pass", "research", "Pass", plan.model_dump(mode="json"))]))
        return Outcome(child.output)

    define(monkeypatch, parent=parent)
    assert api.wait(start(admin, "parent"))["output"]["answer"] == f"{DELAY['text']} [1]"
    assert provider.requests == requests_of(provider, "reader")
    assert Run.objects.filter(kind="reader").count() == 1


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"question": " "}, "bad_input"),
        ({"project": "other"}, "bad_input"),
        ({"briefs": [""]}, "bad_input"),
        ({"briefs": BRIEFS, "preset": "learn"}, "bad_input"),
        ({"contract": {"sections": ["Risks", "risks"]}}, "bad_input"),
        ({"model": "local", "judge": True}, "bad_input"),
        ({"briefs": BRIEFS * 2}, "fan_out_cap"),
        ({"model": "mystery"}, "unpriced_model"),
        ({"cap_usd": "0.001"}, "cost_cap"),
    ],
)
def test_refusals(api, provider, project, fields, code):
    assert api.refusal("/runs", spec(**fields))["code"] == code


def test_both_waves_together_fit_max_children(api, research, provider):
    api.caps(max_children=4)
    provider.script = script(lambda request: report(DELAY, gaps=[f"Gap of {brief_of(request)}"]))
    assert len(api.children(research(briefs=BRIEFS))) == 4
    assert api.refusal("/runs", spec(preset="learn"))["code"] == "fan_out_cap"


def test_a_gap_may_point_wave_2_to_lines_that_exist(research, provider):
    gaps = ["What does app/cache.py:2 build?", "What does ghost.py:2 or app/cache.py:90 build?"]
    provider.script = script(lambda request: report(DELAY, gaps=gaps))
    asked = [reader["question"] for reader in research()["output"]["readers"] if reader["wave"] == 2]
    assert asked == [gaps[0], "What does […] or […] build?"]
