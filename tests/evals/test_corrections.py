from runs.models import Dataset, SavedRecipe
from tests.support.maps import FIVE_TICKETS, MODEL_RECIPE, RULES_RECIPE, map_spec, rate_by_number
from tests.support.suites import approve, evaluate, make_suite


def labelled(api, golden):
    return {
        label["item_id"]: label["fields"] for label in api.all(f"/goldens/{golden['id']}/labels") if label["fields"]
    }


def test_a_correction_starts_a_suite_and_later_ones_join_its_draft(api, worker):
    SavedRecipe.objects.create(name="mine", body=RULES_RECIPE)
    run = api.run(map_spec(api, FIVE_TICKETS, "mine"))
    for item_id in "cbd":
        api.post(f"/runs/{run['id']}/corrections", {"item_id": item_id, "fields": {"sev": 3}, "use": "test"})
    [suite] = api.all("/suites")
    [golden] = api.all(f"/suites/{suite['id']}/goldens")
    assert approve(api, golden)["flags"] == []

    # Next week's export uses the same id for another ticket.
    later = api.run(map_spec(api, "id,text\nc,The door is stuck\n", "mine"))
    api.post(f"/runs/{later['id']}/corrections", {"item_id": "c", "fields": {"sev": 2}, "use": "test"})
    draft, _ = api.all(f"/suites/{suite['id']}/goldens")
    assert labelled(api, golden) == {item_id: {"sev": 3} for item_id in "cbd"}
    assert Dataset.objects.filter(name__startswith="Items of suite").count() == 2
    assert sorted(fields["sev"] for fields in labelled(api, draft).values()) == [2, 3, 3, 3]
    approve(api, draft)
    assert evaluate(api, suite)["metrics"]["items"] == 4


def test_an_item_is_never_both_example_and_test(api, provider, worker):
    provider.script = rate_by_number
    SavedRecipe.objects.create(name="mine", body=MODEL_RECIPE)
    suite = make_suite(api, 6, "mine")
    run = api.run(map_spec(api, 6, "mine"))
    api.post(f"/runs/{run['id']}/corrections", {"item_id": "t1", "fields": {"sev": 3}, "use": "example"})

    draft, approved = api.all(f"/suites/{suite['id']}/goldens")
    assert labelled(api, approved).keys() - labelled(api, draft).keys() == {"t1"}
    evaluation = evaluate(api, suite)
    assert evaluation["metrics"]["items"] == 5
    assert "among the recipe's examples" in evaluation["notes"][0]
