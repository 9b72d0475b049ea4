from runs.engine.transaction import Ready
from runs.models import Run
from runs.service.launching import launch
from runs.service.quotes import parse_spec
from runs.tasks import own_worker, shared_queue, shared_worker
from tests.support.api import eventually
from tests.support.maps import RULES_RECIPE, map_spec
from tests.support.timing import reply_once_in_flight


def test_a_page_and_its_items_take_one_task(api, provider, worker, monkeypatch):
    tasks, take = [], worker.take
    monkeypatch.setattr(worker, "take", lambda run_ids, calls: (tasks.append((run_ids, calls)), take(run_ids, calls)))
    run = api.run(map_spec(api, 50))

    assert run["output"]["done"] == 50
    below_the_root = {(*run_ids, calls) for run_ids, calls in tasks if run_ids != [run["id"]]}
    assert below_the_root == {(f"{run['id']}-{page}", 20) for page in (1, 2, 3)}


def test_a_small_job_does_not_wait_behind_a_large_one(api, provider, worker):
    provider.latency = 0.2
    small = map_spec(api, 20)
    large = api.post("/runs", map_spec(api, 2000))
    eventually(lambda: provider.requests)

    assert api.run(small)["status"] == "done"
    assert len(provider.requests) < 1000
    assert Run.objects.filter(kind="page", status="queued", gated=False).count() <= 3
    api.post(f"/runs/{large['id']}/cancel")


def test_one_huey_thread_fills_every_call_slot(api, provider, worker):
    reply_once_in_flight(provider, 60)
    provider.latency = 0.05
    api.caps(max_concurrent_calls=60)
    assert api.run(map_spec(api, 180))["status"] == "done"
    assert provider.most_in_flight == 60


def test_a_run_whose_task_was_lost_is_found_by_the_sweep(api, quick_sweeps):
    run = api.post("/runs", map_spec(api, 30, RULES_RECIPE))
    shared_queue().huey.flush()
    with shared_worker():
        assert api.wait(run)["output"]["done"] == 30


def test_a_task_delivered_many_times_executes_once(api, provider, worker):
    run = api.post("/runs", map_spec(api, 5))
    tasks = [run["id"]], [f"{run['id']}-{n}" for n in range(1, 9)], ["unknown"]
    shared_queue().enqueue([*map(Ready, tasks)] * 5)
    assert (api.wait(run)["output"]["done"], len(provider.requests)) == (5, 5)


def test_a_command_executes_only_its_own_trees(api, admin):
    others = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    with own_worker() as own:
        own.take([others["id"]])
        mine = launch(admin, parse_spec(map_spec(api, 3, RULES_RECIPE)), pinned_to=own.id)
        assert api.wait({"id": mine.id})["status"] == "done"
    assert api.get(f"/runs/{others['id']}")["status"] == "queued"
