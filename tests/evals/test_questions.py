"""Swarms that answer questions, against their single-agent forms."""

from collections import Counter

import pytest

from runs.models import Lesson
from tests.messages_server import Fault
from tests.support import agents, research, roles
from tests.support.projects import make_project
from tests.support.suites import approve, causes, evaluate, make_suite, set_baseline

QUESTIONS = "id,question\nq1,How long is the retry delay?\nq2,How is the cache key made?\n"
RESEARCH = {"kind": "research", "project": "demo"}


def test_the_extractive_reader_against_a_list_of_the_right_files(api, admin, worker, embedding_model):
    make_project(admin, research.FILES)
    labels = "id,files\nq1,nowhere.py\nq2,other.py; app/cache.py\n"
    suite = make_suite(api, recipe=None, items=QUESTIONS, labels=labels, spec=RESEARCH | {"model": "local"}, top=3)

    evaluation = evaluate(api, suite)
    metrics = evaluation["metrics"]
    assert (metrics["right_file_at"], metrics["citations_passed"]) == ({"1": 0.5, "3": 0.5, "5": 0.5}, 1)
    assert (metrics["deterministic"], metrics["top_overlap"], causes(evaluation)) == (True, None, {"q1": "misscored"})


def test_research_against_a_single_reader(api, admin, provider, worker, pages):
    make_project(admin, research.FILES)
    provider.script = research.script()
    suite = api.post(f"/runs/{api.run(research.spec())['id']}/suite")
    provider.requests.clear()
    golden = api.post(f"/suites/{suite['id']}/goldens", {})
    api.wait(golden)
    assert {(request.model, research.job_of(request)) for request in provider.requests} == {
        ("claude-sonnet-5-6", "reader")
    }
    assert api.all(f"/goldens/{golden['id']}/labels")[0]["fields"] == {"files": ["app/retry.py"]}
    approve(api, golden)
    set_baseline(api, suite)

    invented = research.claim("It waits for ever.", "sleep(FOREVER)", 3)
    provider.script = research.script(lambda request: research.report(research.DELAY, invented))
    evaluation = evaluate(api, suite, variants=[{}, {"single": True}])
    assert evaluation["baseline"]["citations_passed"] == 1
    assert 0 < evaluation["metrics"]["citations_passed"] < 1
    assert "swarm is not worth it" in evaluation["notes"][0]
    assert b"Right file in the first 3" in pages.get(f"/evals/{evaluation['id']}/").content


def test_a_planner_against_itself_alone(api, provider, worker):
    provider.script = agents.play_planner
    suite = api.post(f"/runs/{api.run(agents.PLANNER)['id']}/suite")
    provider.requests.clear()
    golden = api.post(f"/suites/{suite['id']}/goldens", {})
    api.wait(golden)
    assert [(request.model, request.tools) for request in provider.requests] == [("claude-sonnet-5-6", [])]
    assert "each question is answered" in approve(api, golden)["notes"][0]
    assert evaluate(api, suite)["metrics"]["accuracy"] == {"answered": 1}

    revised = api.post(f"/goldens/{golden['id']}/revise")
    api.post(f"/goldens/{revised['id']}/labels", {"item_id": "1", "fields": {"mentions": "Blue light; Rayleigh"}})
    approve(api, revised)
    evaluation = evaluate(api, suite)
    assert (evaluation["metrics"]["accuracy"], causes(evaluation)) == ({"mentions": 0}, {"1": "misscored"})
    assert evaluation["sequential"]["cost_usd"] == api.get(f"/runs/{golden['id']}")["cost_usd"]


def test_a_question_that_fails_every_repeat_is_asked_again(api, provider, worker):
    provider.script = agents.play_planner
    labels = "id,mentions\nq1,blue light\nq2,blue light\n"
    spec = {"kind": "agent", "agent": "planner"}
    suite = make_suite(api, recipe=None, items=QUESTIONS, labels=labels, spec=spec, repeats=2)
    set_baseline(api, suite)
    answers = Counter()

    def noisy(request):
        if (reply := agents.play_planner(request)) is not agents.SYNTHESIS:
            return reply
        answers[question := "q1" if "retry" in request.first else "q2"] += 1
        return reply | {"synthesis": "No idea."} if answers[question] <= {"q1": 3, "q2": 1}[question] else reply

    provider.script = noisy
    evaluation = evaluate(api, suite)
    assert (evaluation["verdict"], answers) == ("pass", {"q1": 4, "q2": 2})
    assert "1 item (q1) failed every repeat only by chance: a later try was right." in evaluation["notes"]


def test_a_role_swarm_beside_a_single_agent_learns_nothing(api, admin, provider, worker):
    make_project(admin, roles.FILES)
    provider.script = roles.play_roles
    spec = {"kind": "roles", "project": "demo", "depth": 2}
    labels = "id,files\nq1,cache.py\nq2,other.py\n"
    suite = make_suite(api, recipe=None, items=QUESTIONS, labels=labels, spec=spec, repeats=2)

    evaluation = evaluate(api, suite, variants=[{}, {"single": True, "model": "cheap"}])
    assert [variant["verdict"] for variant in evaluation["variants"]] == ["pass", "pass"]
    assert (evaluation["metrics"]["accuracy"], evaluation["metrics"]["citations_passed"]) == ({"files": 0.5}, 0.5)
    assert evaluation["cheapest_passing"] == evaluation["variants"][1]["id"]
    assert not roles.asked(provider, "learning") and not Lesson.objects.exists()
    assert api.all("/patterns") == []


@pytest.mark.parametrize("spec", [RESEARCH, {"kind": "roles", "depth": 2}, {"kind": "agent", "agent": "planner"}])
def test_a_provider_that_is_down_is_an_error_and_no_regression(api, admin, provider, worker, spec):
    make_project(admin, research.FILES)
    provider.script = lambda request: Fault(400, "invalid_request_error")
    suite = make_suite(api, recipe=None, items=QUESTIONS, labels="id,mentions\nq1,seven\n", spec=spec)
    assert evaluate(api, suite)["verdict"] == "error"
