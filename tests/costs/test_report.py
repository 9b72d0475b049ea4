import csv
import html
import io
import re

import pytest

from runs.models import Dataset, SavedRecipe, Saving
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, map_spec
from tests.support.people import api_of, pages_of, restrict

LONG_RECIPE = MODEL_RECIPE | {"instructions": "Rate with care. " * 1500}


@pytest.fixture
def runs(api, provider, worker, member):
    """An admin's job on a named recipe whose prompt is cached, and a member's on the smart model."""
    provider.script = lambda request: {"sev": 1}
    SavedRecipe.objects.create(name="-careful", body=LONG_RECIPE)
    api.caps(max_concurrent_calls=2)
    theirs = api_of(member)
    return api.run(map_spec(api, 8, "-careful")), theirs.run(map_spec(theirs, 3, MODEL_RECIPE | {"model": "smart"}))


def test_every_breakdown_adds_up_to_the_bill(api, provider, runs):
    report = api.get("/costs")
    assert nanos(report["cost_usd"]) == provider.bill and report["calls"] == len(provider.requests)
    for parts in [report["days"], *report["by"].values(), report["against_quote"]]:
        assert sum(nanos(part["cost_usd"]) for part in parts) == provider.bill
    assert {part["name"]: part["cost_usd"] for part in report["by"]["user"]} == {
        "admin": runs[0]["cost_usd"],
        "member": runs[1]["cost_usd"],
    }
    assert (
        api.get("/costs", recipe="")["cost_usd"]
        == api.get("/costs", model="claude-sonnet-5-6")["cost_usd"]
        == runs[1]["cost_usd"]
    )
    spans = [span for run in runs for span in api.spans(run)]
    assert nanos(report["dearest_spans"][0]["cost_usd"]) == max(nanos(span["cost_usd"]) for span in spans)
    # Haiku's input is 100 nano-dollars a token, a cache read 10 and a cache write 125.
    by_caching = sum(90 * span["cache_read_tokens"] - 25 * span["cache_write_tokens"] for span in spans)
    assert nanos(report["saved"][-1]["saved_usd"]) == by_caching > 0


def test_every_amount_on_the_page_opens_runs_that_add_up_to_it(pages, runs):
    Saving.objects.create(run_id=runs[0]["id"], job_id=runs[0]["id"], way="batch", items=3, amount=7000)
    page = pages.get("/costs/").text
    figures = re.findall(r'href="(/costs/runs/[^"]*)">(\$[\d.,]+)<', page)
    figures += re.findall(r'href="(/costs/runs/[^"]*)"><title>[^<]*: (\$[\d.,]+)<', page)
    assert len(figures) > 14 and "$0.000007" in dict(figures).values()
    for link, amount in dict(figures).items():  # The actual cost follows the quote, and has the same link.
        assert f'<span id="total">{amount}<' in pages.get(html.unescape(link)).text


def test_the_export_adds_up_and_holds_no_formula(pages, provider, runs):
    rows = list(csv.DictReader(io.StringIO(pages.get("/costs/export/").content.decode("utf-8-sig"))))
    assert sum(nanos(row["cost_usd"]) for row in rows) == provider.bill
    assert {row["recipe"] for row in rows} == {"", "'-careful"}


def test_restricted_jobs_are_left_out(runs, member):
    Saving.objects.create(run_id=runs[0]["id"], job_id=runs[0]["id"], way="batch", items=3, amount=7000)
    restrict(Dataset.objects.get(count=8))
    report = api_of(member).get("/costs")
    assert report["cost_usd"] == runs[1]["cost_usd"] and {line["saved_usd"] for line in report["saved"]} == {"0"}
    for url in (
        "/costs/",
        "/costs/runs/",
        "/costs/runs/?figure=finished",
        "/costs/runs/?figure=batch",
        "/costs/export/",
    ):
        text = pages_of(member).get(url).text
        assert runs[0]["id"] not in text and "careful" not in text


def test_a_bad_period_is_named(api, pages):
    assert "after its end" in pages.get("/costs/?since=2027-02-01&until=2027-01-01").text
    assert "since" in api.refusal("/costs?since=yesterday", method="GET")["detail"]
    assert "Nothing was spent" in pages.get("/costs/?since=2000-01-01&until=2200-01-01").text
