"""Swarms that answer questions, against their single-agent forms."""

from tests.support import research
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
