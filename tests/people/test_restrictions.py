from runs.models import Dataset, Restriction, Run
from runs.models.access import usable_by_job
from tests.support.maps import FIVE_TICKETS, RULES_RECIPE, map_spec
from tests.support.people import api_of, pages_of, restrict


def test_a_restricted_dataset_hides_its_runs_from_everyone_not_named(api, worker, member, viewer):
    spec = map_spec(api, FIVE_TICKETS, RULES_RECIPE)
    run = api.run(spec)
    child = api.children(run)[0]
    outsider = api_of(member)
    assert outsider.get("/runs")["count"] == 1

    restrict(Dataset.objects.get(), viewer)
    assert outsider.get("/runs")["count"] == outsider.get("/datasets")["count"] == 0
    assert outsider.http.get(f"/runs/{child['id']}").status_code == 404
    assert pages_of(member).get(f"/runs/{run['id']}/").status_code == 404
    assert "no dataset" in outsider.refusal("/runs", spec)["detail"]
    for insider in (api_of(viewer), api):
        assert insider.get(f"/runs/{child['id']}") and insider.get("/datasets")["count"] == 1


def test_a_job_takes_in_restricted_work_only_if_it_is_as_restricted(api):
    secret, public = (map_spec(api, FIVE_TICKETS, RULES_RECIPE) for _ in range(2))
    first, second, opened = (api.post("/runs", spec)["id"] for spec in (secret, secret, public))
    restrict(Dataset.objects.get(id=secret["dataset"]))

    def usable(run_id):
        return set(usable_by_job(run_id, Run.objects.all(), "root_run_id").values_list("id", flat=True))

    assert usable(second) == {first, second, opened}
    assert usable(opened) == {opened}


def test_the_admin_tells_datasets_of_one_name_apart_and_says_what_lifting_does(api, pages):
    first, second = api.upload(FIVE_TICKETS), api.upload(FIVE_TICKETS)
    form = pages.get("/admin/runs/restriction/add/").text
    assert f"id {first}</option>" in form and f"id {second}</option>" in form

    pages.post("/admin/runs/restriction/add/", {"source": f"dataset:{second}"})
    asked = pages.get(f"/admin/runs/restriction/{Restriction.objects.get().pk}/delete/").text
    assert f"id {second}” to everyone?" in asked and "Everyone can then see it" in asked
