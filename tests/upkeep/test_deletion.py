from datetime import timedelta

import pytest
from django.utils import timezone

from runs import hooks
from runs.models import Item, Result, Run, Span, StoredPrompt
from runs.service.upkeep import chunks
from runs.service.upkeep.retention import trim_old_jobs
from tests.support.maps import map_spec, rate_by_number
from tests.support.people import api_of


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
