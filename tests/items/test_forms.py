import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Dataset, Run, SavedRecipe
from runs.strategies.map_reduce.recipe import Recipe
from tests.support.maps import MODEL_RECIPE

LAUNCH = {"recipe": "triage-rules", "paging": "on", "launch_key": "key"}


def as_sent(form):
    """What a browser would send if nothing were touched."""
    sets = (form.field_rows, form.rule_rows, form.sort_rows)
    forms = [form, *(rows.management_form for rows in sets), *(row for rows in sets for row in rows)]
    values = {field.html_name: field.value() for each in forms for field in each}
    return {name: value for name, value in values.items() if value is not None and value is not False} | {"save": ""}


def saved(name):
    return Recipe.model_validate(SavedRecipe.objects.get(name=name).body).model_dump()


def test_saving_a_recipe_untouched_changes_nothing(api, pages):
    tags = {"type": "array", "items": {"type": "string"}}
    schema = {
        "type": "object",
        "required": ["sev"],
        "properties": MODEL_RECIPE["schema"]["properties"] | {"tags": tags},
    }
    api.send("PUT", "/recipes/with-a-list", MODEL_RECIPE | {"schema": schema})
    names = list(SavedRecipe.objects.values_list("name", flat=True))
    assert {"triage", "classify-messages", "invoice-fields", "candidate-tests"} < set(names)
    for name in names:
        before, url = saved(name), f"/recipes/{name}/edit/"
        answer = pages.post(url, as_sent(pages.get(url).context["form"]))
        assert answer.status_code == 302, answer.context["problem"]
        after = saved(name)
        assert set(after["reduce"].pop("buckets")) == set(before["reduce"].pop("buckets"))
        assert after == before
    assert "invoice-fields" in pages.get("/recipes/").text


def test_renaming_a_field_carries_its_rules_and_ranking(pages):
    url = "/recipes/triage-rules/edit/"
    pages.post(url, as_sent(pages.get(url).context["form"]) | {"fields-0-name": "urgency"})
    recipe = saved("triage-rules")
    assert (recipe["rules"][0]["set"], recipe["reduce"]["sort"]) == ({"urgency": 3, "team": "security"}, ["-urgency"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "triage"}, "already a recipe named"),
        ({"name": "two words"}, "letters, digits"),
        ({"fields-1-name": "severity"}, "Two fields are named"),
        ({"fields-1-choices": ""}, "needs values"),
        ({"rules-0-set1": "sales"}, "one of: engineering"),
        ({"rules-0-match": "("}, "not a valid pattern"),
        ({"worker": "local"}, "cannot fill “severity”"),
    ],
)
def test_a_mistake_is_named_and_what_was_typed_stays(pages, change, cause):
    url = "/recipes/new/?from=triage-rules"
    page = pages.post(url, as_sent(pages.get(url).context["form"]) | {"description": "Typed by me"} | change)
    assert cause in page.context["problem"]
    assert "Typed by me" in page.text


def test_a_member_who_edits_a_shared_recipe_gets_a_copy(client, member):
    client.force_login(member)
    url, before = "/recipes/triage/edit/", saved("triage")
    client.post(url, as_sent(client.get(url).context["form"]) | {"instructions": "Mine."})
    assert (saved("triage"), saved("triage-copy")["instructions"]) == (before, "Mine.")


def test_repeated_ids_are_reported_and_another_column_can_be_the_id(pages):
    upload = SimpleUploadedFile("a.csv", b"id,ref,text,note\n1,x,Fire,a\n1,y,Refund,b\n")
    page = pages.post("/runs/new/", LAUNCH | {"upload": upload, "launch": ""})
    assert "line 3 has the id “1”, and so has a.csv, line 2" in page.text
    assert not Run.objects.exists()

    choice = page.context["form"].choice
    chosen = {"dataset": choice.dataset.id, "columns_stamp": choice.stamp, "id_column": 1, "columns": [2, 3]}
    pages.post("/runs/new/", LAUNCH | chosen | {"launch": ""})
    plan = Run.objects.get().spec
    assert [item.item_id for item in Dataset.objects.get(id=plan["dataset"]).items.all()] == ["x", "y"]
    assert plan["columns"] == ["text", "note"]


def test_a_trial_takes_five_items_from_all_through_the_list_once(pages):
    form = LAUNCH | {"lines": "\n".join(f"Item {number}" for number in range(20)), "try": ""}
    pages.post("/runs/new/", form)
    pages.post("/runs/new/", form)
    sample = Dataset.objects.get(id=Run.objects.get().spec["dataset"])
    assert [item.fields["text"] for item in sample.items.all()] == [f"Item {number}" for number in range(0, 20, 4)]


@pytest.mark.parametrize(
    ("listed", "highest_first"),
    [
        ("now soon later", "now soon later"),
        ("high medium low", "high medium low"),
        ("low so-so high", "high so-so low"),
    ],
)
def test_choices_rank_as_listed_in_the_run_its_quote_and_its_table(api, pages, worker, listed, highest_first):
    values, expected = listed.split(), highest_first.split()
    rules = [{"match": value, "set": {"when": value}} for value in values]
    schema = {"type": "object", "properties": {"when": {"enum": values}}}
    api.send("PUT", "/recipes/r", {"worker": "rules", "rules": rules, "schema": schema, "reduce": {"top": 1}})
    url = "/recipes/r/edit/"
    pages.post(url, as_sent(pages.get(url).context["form"]) | {"sort-0-key": "when"})
    assert pages.get(url).context["form"].sort_rows[0]["direction"].value() == "-"

    spec = {"kind": "map", "dataset": api.upload("\n".join(["text", *sorted(values)])), "recipe": "r"}
    assert f"“when” ranks in this order: {', '.join(expected)}." in api.post("/quotes", spec)["notes"]
    run = api.run(spec)
    assert [row["fields"]["when"] for row in api.results(run)] == expected

    first = api.results(run)[0]["item_id"]
    pages.post(f"/runs/{run['id']}/corrections/", {"item_id": first, "field": "when", "value": values[1]})
    table = api.get(f"/runs/{run['id']}/results", sort="when")["items"]
    assert [row["fields"]["when"] for row in table] == sorted([values[1], *expected[1:]], key=values.index)


def test_next_weeks_upload_is_offered_last_weeks_recipe_and_columns(api, pages):
    table = "id,body,title,tag\n1,a,b,c\n"

    def proposed():
        upload = {"recipe": "weekly", "upload": SimpleUploadedFile("a.csv", table.encode())}
        return pages.post("/runs/new/", LAUNCH | upload).context["form"].choice.chosen

    api.send("PUT", "/recipes/weekly", saved("triage-rules"))
    assert proposed() == ["title", "body"]
    api.post("/runs", {"kind": "map", "dataset": api.upload(table), "recipe": "weekly", "columns": ["body", "tag"]})
    assert pages.get("/runs/new/").context["form"]["recipe"].value() == "weekly"
    assert proposed() == ["body", "tag"]
