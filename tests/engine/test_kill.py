from collections import Counter

import pytest

from tests.support.api import eventually, nanos
from tests.support.maps import map_spec, number_in, rate_by_number
from tests.support.timing import hold_replies

ITEMS = 300
SLOTS = 20


@pytest.mark.parametrize("trouble", ["kill", "kill and lose the queue", "kill on PostgreSQL"])
def test_after_sigkill_only_calls_in_flight_are_repeated(request, provider, installation, trouble):
    if "PostgreSQL" in trouble:
        installation.environment["SWARMWEB_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    provider.script, provider.latency = rate_by_number, 0.02
    go_on = hold_replies(provider, after=110)
    server = installation.serve()
    api = installation.api()
    run = api.post("/runs", map_spec(api, ITEMS))
    eventually(lambda: len(provider.requests) > 110)

    installation.kill(server)
    go_on.set()
    assert len(provider.requests) < ITEMS
    if "lose the queue" in trouble:
        queue_files = list(installation.home.glob("huey*"))
        assert queue_files
        for file in queue_files:
            file.unlink()
    installation.serve()
    api = installation.api()
    run = api.wait(run)

    assert (run["status"], run["output"]["buckets"]) == ("done", {"sev": {"1": 100, "2": 100, "3": 100}})
    assert [row["item_id"] for row in run["output"]["top"]] == ["t101", "t104", "t107"]
    repeated = {f"t{number}" for number, count in Counter(map(number_in, provider.requests)).items() if count > 1}
    in_flight = {span["item_id"] for span in api.spans(run) if span["state"] == "unconfirmed"}
    assert repeated <= in_flight
    assert 0 < len(in_flight) <= SLOTS
    assert nanos(run["cost_usd"]) - nanos(run["unconfirmed_usd"]) <= provider.bill <= nanos(run["cost_usd"])
