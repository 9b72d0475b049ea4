import re

from runs.models import Run
from tests.support.api import eventually
from tests.support.channels import Gate
from tests.support.maps import map_spec


def test_a_busy_run_tells_the_items_at_work_from_those_that_wait(api, pages, provider, worker):
    gate = Gate()
    provider.script = lambda request: gate.then({"sev": 1})
    api.caps(max_concurrent_calls=2, max_children=3)
    run = api.post("/runs", map_spec(api, 5))
    url = f"/runs/{run['id']}/?open={run['id']}-1&open={run['id']}-2"

    def busy_page():
        """Once the map has parked and every item has begun, nothing changes until the gate opens."""
        begun = Run.objects.filter(kind="item", status="running").count() == 5
        parked = api.get(f"/runs/{run['id']}")["status"] == "waiting"
        return begun and parked and provider.in_flight == 2 and pages.get(url).text

    try:
        page = eventually(busy_page)
        assert re.search(r'id="status"><span class="status running"', page)
        assert "2 calls under way" in page
        assert "0 of 5 items ended" in page
        assert page.count('<rect class="working"') == 2
        assert run["id"] in pages.get("/runs/?status=running").text
        assert run["id"] not in pages.get("/runs/?status=waiting").text
    finally:
        gate.opened.set()
    api.wait(run)
