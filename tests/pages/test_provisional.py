import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import Run
from runs.service import provisional
from runs.service.result_table import map_plan
from tests.support.api import eventually
from tests.support.channels import Gate
from tests.support.maps import MODEL_RECIPE, RULES_RECIPE, map_spec, number_in, rate_by_number


@pytest.mark.parametrize("page_size", [2, 20])
def test_a_running_map_shows_what_it_has(api, pages, provider, worker, page_size):
    gate = Gate()
    provider.script = lambda request: gate.then({"sev": 3}) if number_in(request) == 4 else rate_by_number(request)
    api.caps(max_children=page_size)
    items = "id,team,text\n" + "".join(f"t{n},<b>{'xy'[n % 2]},Ticket {n}\n" for n in range(5))
    recipe = MODEL_RECIPE | {"reduce": {"sort": ["-sev", "-team"], "buckets": ["sev", "team"]}}
    run = api.post("/runs", map_spec(api, items, recipe))
    try:
        eventually(lambda: Run.objects.filter(kind="item", status="done").count() == 4)
        page = pages.get(f"/runs/{run['id']}/")
    finally:
        gate.opened.set()

    shown = page.context["result"]
    assert [row.item_id for row, _, _ in shown["rows"]] == ["t2", "t1", "t3", "t0"]
    assert [[bar["count"] for bar in chart["first"]] for chart in shown["charts"]] == [[2, 1, 1], [2, 2]]
    assert "Provisional." in page.text
    assert "<b>x" not in page.text
    api.wait(run)
    assert "Provisional." not in pages.get(f"/runs/{run['id']}/").text


def test_a_long_map_is_covered_in_part_and_says_so(api, pages, worker, monkeypatch):
    api.caps(max_children=2)
    launched = api.run(map_spec(api, 24, RULES_RECIPE))
    Run.objects.filter(id=launched["id"]).update(output=None)
    run, queries = Run.objects.get(id=launched["id"]), set()
    for most in (5, 21):
        monkeypatch.setattr(provisional, "MOST_ITEMS", most)
        with CaptureQueriesContext(connection) as captured:
            assert f"only the first {most} items to be handed out, of 24" in pages.get(f"/runs/{run.id}/").text
        queries.add(len(captured))
        assert set(provisional.provisional_results(run, map_plan(run)).items) == {f"t{n}" for n in range(most)}
    assert len(queries) == 1

    monkeypatch.setattr(provisional, "MOST_BYTES", 1)
    assert provisional.provisional_results(run, map_plan(run)).covered == 1
