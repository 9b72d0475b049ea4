from collections import Counter

from tests.messages_server import Say
from tests.support.api import eventually, nanos
from tests.support.cluster import Cluster
from tests.support.maps import MODEL_RECIPE, map_spec, number_in
from tests.support.timing import hold_replies


def test_twenty_jobs_racing_for_one_day_cap_from_four_workers_never_pass_it(one_day, provider, postgres, tmp_path):
    provider.script = lambda request: Say({"sev": 1}, output_tokens=3000, latency=0.1)
    go_on = hold_replies(provider)
    with Cluster(tmp_path, 4, SWARMWEB_DATABASE_URL=postgres.new_database(), **provider.environment) as cluster:
        api = cluster.api
        api.caps(day_usd="0.5")
        spec = map_spec(api, 100, MODEL_RECIPE | {"max_tokens": 4000}, reuse=False)
        launched = [api.post("/runs", spec) for _ in range(20)]
        eventually(lambda: provider.most_in_flight > 20)  # More than one worker's slots.
        go_on.set()
        runs = [api.wait(run) for run in launched]

    assert 0.9 * nanos("0.5") <= provider.bill == sum(nanos(run["cost_usd"]) for run in runs) <= nanos("0.5")
    assert all(run["output"]["done"] + run["output"]["missing"] == 100 for run in runs)


def test_on_redis_two_workers_share_a_job_and_sigterm_loses_nothing(provider, postgres, redis_url, tmp_path):
    provider.latency = 0.3
    stores = {"SWARMWEB_DATABASE_URL": postgres.new_database(), "SWARMWEB_QUEUE_URL": redis_url}
    with Cluster(tmp_path, 2, **stores, **provider.environment) as cluster:
        run = cluster.api.post("/runs", map_spec(cluster.api, 600))
        eventually(lambda: provider.most_in_flight > 20)
        cluster.workers[0].terminate()
        assert cluster.workers[0].wait() == 0
        provider.latency = 0
        run = cluster.api.wait(run)

    assert (run["status"], run["unconfirmed_usd"]) == ("done", "0")
    assert Counter(map(number_in, provider.requests)) == Counter(range(600))
