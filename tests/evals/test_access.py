from evals.service.retention import kept_runs
from runs.models import Dataset
from tests.support.maps import RULES_RECIPE, tickets
from tests.support.people import api_of, pages_of, restrict
from tests.support.suites import evaluate, make_suite, set_baseline


def test_restricting_a_dataset_hides_all_that_came_of_a_slice_of_it(api, member, worker):
    dataset = api.upload(tickets(12))
    suite = make_suite(api, recipe=RULES_RECIPE, dataset=dataset, size=6)
    evaluation = evaluate(api, suite)
    theirs, pages = api_of(member), pages_of(member)
    golden = evaluation["golden_id"]
    routes = [f"/suites/{suite['id']}", f"/goldens/{golden}/labels", f"/datasets/{suite['dataset_id']}/items"]
    routes += [f"/{kind}/{evaluation['id']}" for kind in ("evaluations", "runs")]
    urls = [f"/evals/{end}/" for end in (f"suites/{suite['id']}", f"goldens/{golden}", evaluation["id"])]

    def statuses():
        return {theirs.http.get(route).status_code for route in routes} | {pages.get(url).status_code for url in urls}

    assert statuses() == {200}
    restrict(Dataset.objects.get(id=dataset))
    assert statuses() == {404}
    assert theirs.all("/suites") == theirs.all("/evaluations") == []
    assert (
        theirs.post("/quotes", {"kind": "map", "dataset": theirs.upload(tickets(2)), "recipe": RULES_RECIPE})["advice"]
        == []
    )
    assert "no suite" in theirs.refusal("/runs", {"kind": "eval", "suite": suite["id"]})["detail"]


def test_others_may_evaluate_a_suite_but_not_curate_it(api, member, worker):
    suite, theirs = make_suite(api, recipe=RULES_RECIPE), api_of(member)
    evaluation = evaluate(theirs, suite)
    assert evaluation["verdict"] == "pass"
    for route in (f"/evaluations/{evaluation['id']}/accept", f"/goldens/{evaluation['golden_id']}/revise"):
        assert theirs.http.post(route).status_code == 403
    assert theirs.http.delete(f"/suites/{suite['id']}").status_code == 403

    assert kept_runs() == []
    assert [set_baseline(api, suite)["run_id"]] == kept_runs()
    assert api.http.delete(f"/suites/{suite['id']}").status_code == 204
    assert api.all("/evaluations") == []
