import itertools
import json

import pytest

from runs.service.recipe_files import read_recipe_file
from runs.sources import embeddings, text_vectors
from runs.strategies.map_reduce import cascade
from tests.support.maps import map_spec

TEAMS = {
    "billing": ["I was charged twice", "Please refund my payment", "My invoice shows the wrong amount"],
    "shipping": ["My parcel has not arrived", "The courier lost my delivery", "Where is my package"],
}
SCHEMA = {"type": "object", "properties": {"team": {"type": "string", "enum": list(TEAMS)}}}
LOCAL = {"worker": "local", "schema": SCHEMA, "columns": ["text"], "reduce": {"buckets": ["team"]}}
CASCADE = LOCAL | {"worker": "cascade", "instructions": "Which team?", "precision": 0.9}
pytestmark = pytest.mark.usefixtures("embedding_model")


def rows(count, start=0):
    texts = itertools.cycle((text, team) for team, texts in TEAMS.items() for text in texts)
    return "id,text,team\n" + "".join(
        f"{team}{n},{text} for order {n},{team}\n"
        for n, (text, team) in zip(range(start, start + count), texts, strict=False)
    )


def true_team(request):
    return {"team": "billing" if request.first.startswith(tuple(TEAMS["billing"])) else "shipping"}


def all_right(results):
    return all(row["item_id"].startswith(row["fields"]["team"]) for row in results)


def test_local_labels_from_descriptions_alone_for_nothing_and_embeds_each_text_once(api, worker, monkeypatch):
    recipe = LOCAL | {
        "labels": {"team": {"billing": "charges, refunds, invoices", "shipping": "a late or lost parcel"}}
    }
    run = api.run(map_spec(api, rows(30), recipe))
    assert all_right(api.results(run))
    assert (run["cost_usd"], len(api.spans(run, "local")), run["output"]["savings"]["local"]["items"]) == ("0", 30, 30)

    monkeypatch.setattr(text_vectors, "embed", None)
    assert api.run(map_spec(api, rows(30), recipe))["output"]["buckets"] == run["output"]["buckets"]


def test_a_recipe_file_names_examples_that_teach_a_yes_no_field(api, admin, worker, tmp_path):
    examples = (
        rows(12, 100).replace(",team", ", Paid ").replace(",billing\n", ",Yes\n").replace(",shipping\n", ",FALSE\n")
    )
    (tmp_path / "known.csv").write_text(examples)
    schema = {"type": "object", "properties": {"paid": {"type": "boolean"}}}
    (tmp_path / "r.json").write_text(
        json.dumps(LOCAL | {"schema": schema, "reduce": {"top": 1}, "examples": "known.csv"})
    )
    results = api.results(api.run(map_spec(api, rows(6), read_recipe_file(admin, tmp_path / "r.json"))))
    assert [row["fields"]["paid"] for row in results] == [True] * 3 + [False] * 3


def test_a_vector_does_not_depend_on_the_other_texts():
    texts = ["Refund me", "Lost parcel", *(f"Ticket {number}" for number in range(600))]
    assert (embeddings.embed(texts)[:2] == [embeddings.embed([text])[0] for text in texts[:2]]).all()


def test_the_end_of_a_long_text_counts(transactional_db):
    opening = "Hello, thank you for your time. " * 100
    first, second = text_vectors.vectors_of([opening + "Refund me. " * 99, opening + "Lost parcel. " * 99])
    assert first @ second < 0.98


@pytest.mark.parametrize(
    ("fields", "examples", "cause"),
    [
        ({"summary": {"type": "string"}}, None, "cannot fill “summary”"),
        ({"angry": {"type": "boolean"}}, None, "cannot tell when “angry” is false"),
        ({}, "id,text,team\nx,Hello,sales\n", "Example x of items.csv, team: “sales” is not one of"),
        ({}, "body,team\nHello,billing\n", "lack the column “text”"),
        ({}, "text,label\nHello,billing\n", "at least one of the fields: team"),
    ],
)
def test_what_local_cannot_do_is_refused_by_name(api, fields, examples, cause):
    schema = SCHEMA | {"properties": SCHEMA["properties"] | fields}
    recipe = LOCAL | {"schema": schema, "examples": examples and api.upload(examples)}
    assert cause in api.refusal("/runs", map_spec(api, rows(2), recipe))["detail"]


def test_a_cascade_keeps_what_it_is_sure_of_and_audits_some(api, provider, worker, pages):
    provider.script = lambda request: {"team": "shipping"}
    recipe = CASCADE | {"examples": api.upload(rows(200, 1000))}
    run = api.run(map_spec(api, rows(60) + "odd,What a lovely sunset,\n", recipe))

    report = run["output"]["cascade"]
    workers = {row["item_id"]: row["worker"] for row in api.results(run)}
    kept = [row for row in api.results(run) if row["worker"] == "local"]
    assert (workers["odd"], report["against"], report["held_out"], report["audited"]) == ("model", "examples", 200, 6)
    assert all_right(kept)
    assert 45 <= len(kept) == 61 - sum(request.body["max_tokens"] > 1 for request in provider.requests)
    assert report["agreed"] < 6
    assert "That is below the target" in pages.get(f"/runs/{run['id']}/").text


def test_without_examples_the_model_labels_a_sample_first_and_only_once(api, provider, worker, pages, monkeypatch):
    notes = api.post("/quotes", map_spec(api, rows(260), CASCADE))["notes"]
    assert "first labels 200 items. The precision is then agreement with the model" in " ".join(notes)

    monkeypatch.setattr(cascade, "FEWEST_EXAMPLES", 40)
    provider.script = true_team
    run = api.run(map_spec(api, rows(80), CASCADE))
    assert "agreement with the model" in pages.get(f"/runs/{run['id']}/").text
    assert (run["output"]["done"], len(api.children(run))) == (80, 4)
    assert all_right(api.results(run))
    assert 40 < len(provider.requests) < 55

    assert api.run(map_spec(api, rows(80), CASCADE))["cost_usd"] == "0"


def test_a_short_list_without_examples_all_goes_to_the_model(api, provider, worker):
    provider.script = true_team
    run = api.run(map_spec(api, rows(5), CASCADE))
    assert (len(provider.requests), run["output"]["done"]) == (5, 5)
