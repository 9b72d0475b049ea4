from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Dataset, Run
from tests.support.maps import RULES_RECIPE, map_spec, tickets

FORM = {"recipe": "triage-rules", "paging": "on", "launch_key": "key"}


def test_quoting_pasted_lines_stores_nothing(pages):
    page = pages.post("/runs/new/", FORM | {"lines": "Prod is down\n\nA refund"})
    assert "2 items × $0" in page.text
    assert not Dataset.objects.exists()


def test_a_double_click_launches_once(pages):
    urls = {pages.post("/runs/new/", FORM | {"lines": "Prod is down", "launch": ""}).url for _ in range(2)}
    assert urls == {Run.objects.get().get_absolute_url()}


def test_a_refusal_keeps_the_upload_and_what_was_typed(pages):
    upload = SimpleUploadedFile("week.csv", tickets(21).encode())
    page = pages.post("/runs/new/", FORM | {"upload": upload, "paging": "", "cap_usd": "1.25", "launch": ""})

    assert "Turn paging on" in page.text
    assert f'value="{Dataset.objects.get().id}" selected' in page.text
    assert 'value="1.25"' in page.text
    assert not Run.objects.exists()


def test_run_again_offers_the_same_items_and_recipe(api, pages):
    run = api.post("/runs", map_spec(api, 3, RULES_RECIPE))
    form = pages.get(f"/runs/new/?again={run['id']}").context["form"]
    sent = {field.name: field.value() for field in form if field.value() is not None}
    again = Run.objects.get(id=pages.post("/runs/new/", sent | {"launch": ""}).url.split("/")[2])
    assert again.spec == Run.objects.get(id=run["id"]).spec


def test_a_launch_that_is_not_ready_says_what_it_needs(pages, provider):
    def refusal(kind, **fields):
        return pages.post(f"/runs/new/?kind={kind}", {"launch": "", **fields}).context["problem"]

    assert refusal("agent", agent="planner") == "Fill in “Question”."
    assert refusal("map", recipe="triage").startswith("Give it items")
    assert refusal("roles", task="Why?", cap_usd="a lot") == "Cap in dollars: Enter a number."


def test_a_refused_cap_is_not_given_as_the_worst_case(pages, provider):
    def page(cap):
        return pages.post("/runs/new/?kind=agent", {"agent": "planner", "input.question": "Why?", "cap_usd": cap}).text

    assert "The cap sets the worst case" in page("0.5")
    assert "Worst case" not in page("0.001")
