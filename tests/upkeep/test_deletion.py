from datetime import timedelta

import pytest
from django.utils import timezone

from runs import hooks
from runs.models import Item, Result, Run, SavedAgent, Span, StoredPrompt
from runs.service.upkeep import chunks
from runs.service.upkeep.retention import trim_old_jobs
from tests.support.maps import map_spec, rate_by_number
from tests.support.people import api_of, pages_of
from tests.support.projects import make_project
from tests.support.suites import make_suite


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 7)


@pytest.fixture
def spec(api, provider):
    provider.script = rate_by_number
    return map_spec(api, 25, reuse=False)


def every_job():
    return list(Run.objects.filter(parent_run=None).values_list("id", flat=True))


def test_deleting_a_job_leaves_its_cost_and_every_other_job(api, pages, worker, spec):
    doomed, other = api.run(spec), api.run(spec)
    spent, spans = api.get("/costs")["cost_usd"], api.spans(other)
    assert api.http.delete(f"/runs/{doomed['id']}").status_code == 204
    assert not Run.objects.filter(root_run_id=doomed["id"]).exists()
    assert api.spans(other) == spans and len(api.results(other)) == Result.objects.count() == 25
    assert StoredPrompt.objects.exists()
    assert api.get("/costs")["cost_usd"] == spent and "A deleted run" in pages.get("/costs/").text


def test_a_job_that_is_under_way_is_not_deleted(api, spec):
    run = api.post("/runs", spec)
    assert "has not ended" in api.refusal(f"/runs/{run['id']}", method="DELETE")["detail"]


def test_a_dataset_takes_its_runs_only_when_told_and_only_if_all_are_yours(api, provider, worker, member):
    provider.script = rate_by_number
    theirs = api_of(member)
    spec = map_spec(theirs, 25)
    theirs.run(spec), api.run(spec)
    path = f"/datasets/{spec['dataset']}"
    assert "read this dataset" in api.refusal(path, method="DELETE")["detail"]
    assert theirs.http.delete(path + "?with_runs=true").status_code == 403 and len(every_job()) == 2
    assert api.http.delete(path + "?with_runs=true").status_code == 204
    assert not any(model.objects.exists() for model in (Run, Span, Item, Result, StoredPrompt))


def test_a_project_that_a_suite_uses_stays(api, admin, pages):
    project = make_project(admin, {"a.py": "x = 1"})
    spec = {"kind": "research", "project": "demo", "model": "local"}
    make_suite(api, recipe=None, items="id,question\nq1,What is x?\n", labels="id,files\nq1,a.py\n", spec=spec)
    assert "The suite “tickets” uses this project" in api.refusal("/projects/demo", method="DELETE")["detail"]
    assert "The suite “tickets”" in pages.post(f"/admin/runs/project/{project.id}/delete/", {"post": "yes"}).text


def test_a_blocked_deletion_says_why_before_it_asks(api, pages, provider, member):
    theirs = map_spec(api_of(member), 2)
    run = api.post("/runs", theirs)
    for client, path, obstacle in [
        (pages, f"/runs/{run['id']}/delete/", "has not ended"),
        (pages, f"/datasets/{theirs['dataset']}/delete/", "has not ended"),
        (pages_of(member), f"/datasets/{theirs['dataset']}/delete/", "job read this dataset, and would go with it"),
        (pages, f"/datasets/{make_suite(api)['dataset_id']}/delete/", "The suite “tickets” uses this dataset"),
    ]:
        for page in (client.get(path).text, client.post(path).text):
            assert obstacle in page and ">Delete</button>" not in page

    api.post(f"/runs/{run['id']}/cancel")
    assert ">Delete</button>" in pages.get(f"/runs/{run['id']}/delete/").text
    assert pages.post(f"/datasets/{theirs['dataset']}/delete/").status_code == 302 and not every_job()


def test_the_admin_says_that_an_agent_is_in_use(pages):
    chosen = {"action": "delete_selected", "_selected_action": SavedAgent.objects.get(name="researcher").pk}
    assert "a chosen agent is in use" in pages.post("/admin/runs/savedagent/", chosen).text


def test_retention_drops_old_bodies_and_keeps_results_and_costs(one_day, api, pages, worker, spec, settings):
    old, recent = api.run(spec), api.run(spec)
    Run.objects.filter(id=old["id"]).update(finished_at=timezone.now() - timedelta(days=31), partial=True)
    before = api.get("/costs"), api.results(old), api.spans(old)
    assert trim_old_jobs() == 0
    settings.RETENTION_DAYS = 30
    assert (trim_old_jobs(), trim_old_jobs()) == (1, 0)

    assert {span.run.root_run_id for span in Span.objects.exclude(reply=None)} == {recent["id"]}
    assert (api.get("/costs"), api.results(old), api.spans(old)) == before
    span = api.spans(old)[0]
    assert "past the retention period" in pages.get(f"/runs/{span['run_id']}/?span={span['id']}").text
    assert api.get(f"/runs/{span['run_id']}/events")["count"]
    assert "cannot be resumed" in api.refusal(f"/runs/{old['id']}/resume", {})["detail"]


def test_what_a_golden_or_baseline_needs_is_neither_trimmed_nor_deleted(api, worker, spec, settings, monkeypatch):
    run = api.run(spec)
    monkeypatch.setattr(hooks, "KEPT_RUNS", hooks.Hook([f"{__name__}.every_job"]))
    Run.objects.update(finished_at=timezone.now() - timedelta(days=31))
    settings.RETENTION_DAYS = 30
    assert trim_old_jobs() == 0
    assert "golden" in api.refusal(f"/runs/{run['id']}", method="DELETE")["detail"]
