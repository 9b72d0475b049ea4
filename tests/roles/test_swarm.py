import asyncio

import pytest

from runs.models import Pattern, Run
from tests.messages_server import Fault, Say
from tests.support.api import eventually, nanos
from tests.support.projects import make_project
from tests.support.roles import CITATION, CONTRADICTION, FILES, asked, play_roles, role_of, roles_spec

pytestmark = pytest.mark.usefixtures("worker")
THREE = ["Explorer", "Depth analyst", "Synthesizer"]
FIVE = ["Explorer", "Depth analyst", "Trend analyst", "Verifier", "Synthesizer"]
SEVEN = ["Explorer", "Depth analyst", "Trend analyst", "Domain expert", "Verifier", "Critic", "Synthesizer"]


@pytest.fixture(autouse=True)
def script(provider):
    provider.script = play_roles


def failing(*roles):
    return lambda request: Fault(400, "invalid_request_error") if role_of(request) in roles else play_roles(request)


@pytest.mark.parametrize(("depth", "labels"), [(2, THREE), (5, FIVE), (8, SEVEN)])
def test_depth_sizes_the_swarm(api, provider, depth, labels):
    run = api.run(roles_spec(depth=depth))

    assert (run["status"], run["partial"], run["quote"]["children"]) == ("done", False, len(labels))
    assert [child["label"] for child in api.children(run)] == labels
    assert nanos(run["cost_usd"]) == provider.bill <= nanos(run["quote"]["worst_usd"])
    assert ["Your field is database" in sent.first for sent in asked(provider, "domain_expert")] == [True] * (depth > 6)


def test_five_roles_get_their_shares_and_later_ones_see_the_findings(api, provider):
    run = api.run(roles_spec(depth=5, roles_at_once=2))

    assert [child["cap_usd"] for child in api.children(run)] == ["1", "1.5", "0.75", "1", "0.75"]
    assert provider.most_in_flight <= 2
    assert "Claim 1 of the explorer" not in asked(provider, "trend_analyst")[0].first
    assert "[5] Claim 1 of the trend_analyst" in asked(provider, "verifier")[0].first
    assert "Disputes [1]: It is an hour." in asked(provider, "synthesizer")[0].first
    answer = run["output"]["answer"]
    for part in ("rests on the model's memory", "Cache them [1], not [unsupported]", "*Left open:* Nobody measured it"):
        assert part in answer
    assert run["output"]["contradictions"] == [CONTRADICTION]


def test_only_checked_citations_reach_the_report(api, admin, provider):
    make_project(admin, FILES)
    output = api.run(roles_spec(project="demo"))["output"]

    assert [claim["citations"] for claim in output["claims"]] == [[CITATION]] * 2
    assert (len(output["rejected_claims"]), output["files"]) == (2, ["cache.py"])
    assert "Claim 2" not in output["answer"] + asked(provider, "synthesizer")[0].first
    assert "Trust only the numbered claims" in asked(provider, "synthesizer")[0].first
    assert "memory" not in output["answer"]
    assert "The quote is not in cache.py" in asked(provider, "explorer")[1].last


def test_a_role_with_no_source_cannot_bring_its_own_citations(api, provider):
    """A server that ignores the schema lets a reply hold more than was asked for."""
    claims = [{"text": "It is a minute.", "citations": [CITATION], "urls": ["https://example.com/"]}]
    provider.script = lambda request: play_roles(request) | {"claims": claims, "citations": 9, "citations_passed": 9}
    output = api.run(roles_spec())["output"]
    assert [(claim["citations"], claim["urls"]) for claim in output["claims"]] == [([], [])] * 2
    assert "rests on the model's memory" in output["answer"]
    assert set(Pattern.objects.values_list("citations_passed", flat=True)) == {0}


def test_a_dispute_that_the_synthesis_passes_over_is_listed_as_open(api, provider):
    provider.script = lambda r: play_roles(r) | ({"contradictions": []} if role_of(r) == "synthesizer" else {})
    output = api.run(roles_spec(roles=["explorer", "verifier", "critic"]))["output"]

    [found] = output["contradictions"]
    assert ([side["role"] for side in found["sides"]], found["resolved"]) == (["explorer", "verifier", "critic"], False)
    assert "Verifier: It is an hour." in output["answer"]


def test_the_prose_points_only_to_what_was_checked(api, admin, provider):
    make_project(admin, FILES)
    changes = {
        "explorer": {"summary": "See made_up.py:7."},
        "synthesizer": {"answer": "In [2024], cache.py:1 and cache.py:40 said so [1, 2].", "gaps": ["As in [7]."]},
    }
    provider.script = lambda request: play_roles(request) | changes.get(role_of(request), {})
    output = api.run(roles_spec(project="demo"))["output"]

    assert output["answer"].startswith("In [2024], cache.py:1 and […] said so [1][2].")
    assert (output["gaps"], [claim["used"] for claim in output["claims"]]) == (["As in [unsupported]."], [True, True])
    assert "made_up.py" not in asked(provider, "synthesizer")[0].first


def test_a_failed_role_gives_a_partial_report_and_a_resume_completes_it(api, provider):
    provider.script = failing("explorer")
    run = api.run(roles_spec())
    assert (run["status"], run["partial"]) == ("done", True)
    assert "Explorer: The provider rejected" in run["output"]["answer"]

    provider.script, provider.requests = play_roles, []
    run = api.resume(run)
    assert (run["partial"], len(run["output"]["claims"]), asked(provider, "depth_analyst")) == (False, 4, [])
    assert Pattern.objects.get(role="explorer").outcome == "done"


@pytest.mark.parametrize(
    ("failed", "redone"),
    [
        ("explorer", ["explorer", "verifier", "synthesizer", "learning"]),
        ("verifier", ["verifier", "synthesizer", "learning"]),
        ("synthesizer", ["synthesizer", "learning"]),
    ],
)
def test_a_resume_redoes_the_failed_stage_and_those_that_read_it(api, provider, failed, redone):
    provider.script = failing(failed)
    run = api.run(roles_spec(roles=["explorer", "depth_analyst", "verifier"]))
    provider.script, provider.requests = play_roles, []
    run = api.resume(run)

    assert (run["partial"], len(run["output"]["claims"])) == (False, 6)
    assert list(map(role_of, provider.requests)) == redone
    assert nanos(run["cost_usd"]) == provider.bill


def test_a_role_that_spends_its_share_leaves_the_others_theirs(api, admin, provider):
    make_project(admin, FILES)

    def greedy(request):
        if role_of(request) == "explorer" and "tool_choice" not in request.body:
            return Say(tools=[("list_files", {})], output_tokens=10**6)
        return play_roles(request)

    provider.script = greedy
    spec = roles_spec(project="demo")
    least = (
        api.post("/quotes", spec | {"cap_usd": "0.001"})["reason"].rpartition("a cap of $")[2].split()[0].rstrip(".,")
    )
    run = api.run(spec | {"cap_usd": least})

    assert (run["status"], run["partial"]) == ("done", True)
    assert [role["outcome"] for role in run["output"]["roles"]] == ["partial", "done", "done"]
    explorer = api.children(run)[0]
    assert nanos(explorer["cost_usd"]) <= nanos(explorer["cap_usd"])
    assert provider.bill <= nanos(least)

    provider.script, provider.requests = play_roles, []
    assert not api.resume(run, cap_usd="1")["partial"]
    # Its findings are the same as before, so the synthesis stands.
    assert {role_of(request) for request in provider.requests} == {"explorer", "learning"}


def test_a_resume_under_a_tighter_day_cap_still_keeps_the_synthesizers_share(one_day, api, admin, provider):
    make_project(admin, FILES)
    provider.script = failing("explorer", "depth_analyst")
    run = api.run(roles_spec(project="demo", model="smart", learn=False))

    def greedy(request):
        reads = request.tools and "tool_choice" not in request.body
        return (
            Say(tools=[("list_files", {})], output_tokens=10**6)
            if reads
            else Say(play_roles(request), output_tokens=10**6)
        )

    provider.script = greedy
    api.caps(day_usd="0.9")
    run = api.resume(run)
    assert [role["outcome"] for role in run["output"]["roles"]] == ["partial", "partial", "done"]
    assert provider.bill <= nanos("0.9")


def test_without_a_synthesis_the_findings_and_disputes_are_still_reported(api, provider):
    provider.script = failing("synthesizer")
    run = api.run(roles_spec(roles=["explorer", "Verifier"]))
    assert run["partial"]
    for part in ("Summary of the explorer.", "Verifier: It is an hour.", "Left open"):
        assert part in run["output"]["answer"]


def test_when_nobody_reports_no_synthesis_is_paid_for(api, provider):
    provider.script = failing("explorer", "depth_analyst")
    assert (api.run(roles_spec())["status"], provider.bill) == ("failed", 0)


def test_a_single_agent_gives_the_same_kind_of_report(api, provider):
    run = api.run(roles_spec(single_agent=True))
    assert (len(provider.requests), len(run["output"]["claims"])) == (1, 2)
    assert "Summary of the single_agent." in run["output"]["answer"]


def test_several_tasks_share_one_cap_and_take_turns(api):
    run = api.run({"kind": "roles", "tasks": ["Tea?", "Rye?", "Oak?"], "tasks_at_once": 1, "cap_usd": "0.9"})

    assert [report["status"] for report in run["output"]["reports"]] == ["done"] * 3
    tasks = api.children(run)
    assert [task["cap_usd"] for task in tasks] == ["0.3"] * 3
    assert tasks[0]["finished_at"] <= tasks[1]["started_at"] <= tasks[1]["finished_at"] <= tasks[2]["started_at"]


def test_a_cancelled_swarm_keeps_what_was_found(api, provider):
    released = []

    async def slow_analyst(request):
        while role_of(request) == "depth_analyst" and not released:
            await asyncio.sleep(0.01)
        return play_roles(request)

    provider.script = slow_analyst
    run = api.post("/runs", roles_spec())
    eventually(Run.objects.filter(role="explorer", status="done").exists)
    run = api.post(f"/runs/{run['id']}/cancel")
    released.append(True)
    assert (run["status"], run["partial"]) == ("cancelled", True)
    assert "Summary of the explorer." in run["output"]["answer"]
    assert dict(Pattern.objects.values_list("role", "outcome")) == {"explorer": "done", "depth_analyst": "cancelled"}
