from runs.tasks import shared_queue, shared_worker
from tests.support.maps import RULES_RECIPE, map_spec


def test_the_page_shows_the_queue_the_oldest_waiting_run_and_the_workers(api, pages):
    shared_queue().huey.flush()
    oldest, _ = (api.post("/runs", map_spec(api, 3, RULES_RECIPE)) for _ in range(2))
    page = pages.get("/workers/")
    assert (page.context["tasks"], page.context["ready"], page.context["oldest"].id) == (2, 2, oldest["id"])
    assert "No worker is running" in page.text

    with shared_worker() as worker:
        assert worker.id in pages.get("/workers/").text
