import pytest

from tests.messages_server import Fault
from tests.support.maps import RULES_RECIPE, map_spec


def test_a_span_link_opens_its_branch_and_folds_its_retries(api, pages, provider, worker):
    provider.faults = [Fault(500)]
    run = api.run(map_spec(api, 30))
    retried = next(span for span in api.spans(run) if span["attempt"] == 2)
    page = pages.get(f"/runs/{run['id']}/?span={retried['id']}").text

    assert f'id="s-{retried["id"]}" class="selected"' in page
    assert "2 attempts" in page
    assert "× $0.10/M" in page


def test_a_large_branch_is_shown_a_page_at_a_time(api, pages, worker):
    run = api.run(map_spec(api, 600, RULES_RECIPE))
    assert "Page 26 of 30" not in pages.get(f"/runs/{run['id']}/").text
    assert "Page 26 of 30" in pages.get(f"/runs/{run['id']}/?open={run['id']}:26").text


def test_items_and_replies_stay_text(api, pages, provider, worker):
    provider.script = lambda request: "<script>reply</script>"
    run = api.run(map_spec(api, "id,text\n<b>id,<script>item</script>\n"))
    span = api.spans(run)[0]
    for url in (f"/runs/{run['id']}/?span={span['id']}", f"/runs/{span['run_id']}/"):
        page = pages.get(url).text
        assert "&lt;script&gt;item" in page
        assert "<script>" not in page


def test_a_queued_run_says_when_no_worker_is_alive(api, pages):
    run = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    assert "No worker is running" in pages.get(f"/runs/{run['id']}/").text


def test_the_run_list_filters(api, pages):
    kept, cancelled = (api.post("/runs", map_spec(api, 3, RULES_RECIPE)) for _ in range(2))
    pages.post(f"/runs/{cancelled['id']}/cancel/")
    page = pages.get("/runs/?status=queued").text
    assert kept["id"] in page
    assert cancelled["id"] not in page


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ('{"sev": 2}', "<dt>sev</dt>"),
        ('{"sev": 2, "why": "' + "long " * 200 + '"}', "sev: 2 · why: long long"),
        ('{"sev" is two}', "{&quot;sev&quot; is two}"),
        ('{"sev": ' + "[" * 150 + "]" * 150 + "}", "[[[["),
    ],
    ids=["fields", "cut short", "not JSON", "deep"],
)
def test_a_reply_is_shown_as_fields_where_it_can_be(api, pages, provider, worker, reply, shown):
    provider.script = lambda request: reply
    span = api.spans(api.run(map_spec(api, 1)))[0]
    assert shown in pages.get(f"/runs/{span['run_id']}/?span={span['id']}").text
