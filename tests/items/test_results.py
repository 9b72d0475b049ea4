import csv
import io
import json
import random
import zipfile

import pytest
from django.db.models import F, Q

from runs import hooks
from runs.models import Dataset, Run, SavedRecipe
from runs.service.result_table import ResultTable
from runs.sources.item_files import own_exports
from runs.sources.item_files import rows as file_rows
from runs.strategies.map_reduce import orderings
from swarmweb.accounts.models import ApiToken
from tests.support.api import Api
from tests.support.exports import csv_text, zipped
from tests.support.maps import FIVE_TICKETS, MODEL_RECIPE, RULES_RECIPE, map_spec, rate_by_number

GOLDEN = {}


def keep_as_test(user, case):
    GOLDEN[case.item.item_id] = case.values
    return ["golden"]


def forget_test(user, case):
    return ["golden"] if GOLDEN.pop(case.item.item_id, None) else []


def ids(api, run, **selection):
    return "".join(row["item_id"] for row in api.all(f"/runs/{run['id']}/results", **selection))


def correct(api, run, item_id, **change):
    return api.post(f"/runs/{run['id']}/corrections", {"item_id": item_id, **change})


def export(api, run, format, **selection):
    response = api.http.get(f"/runs/{run['id']}/export", params={"format": format, **selection})
    assert response.is_success, response.text
    return response.content


def test_rows_are_sorted_filtered_and_searched_with_corrections(api, worker, pages):
    run = api.run(map_spec(api, FIVE_TICKETS + "f,No rule\n", RULES_RECIPE | {"rules": RULES_RECIPE["rules"][:2]}))
    assert ids(api, run) == "aebdcf"
    assert (ids(api, run, sort="sev"), ids(api, run, sort="-item_id")) == ("bdaecf", "fedcba")
    assert (ids(api, run, where="sev=2"), ids(api, run, status="dropped")) == ("bd", "cf")
    assert (ids(api, run, q="REFUND"), ids(api, run, q="text"), ids(api, run, q="%")) == ("d", "", "")

    correct(api, run, "b", fields={"sev": 3})
    correct(api, run, "f", fields={"sev": 1})
    assert (ids(api, run, where="sev=3"), ids(api, run, sort="sev"), ids(api, run, corrected=True)) == (
        "aeb",
        "fdaebc",
        "bf",
    )
    row = api.results(run)[2]
    assert (row["fields"], row["answered"]) == ({"sev": 3}, {"sev": 2})
    assert len(export(api, run, "jsonl", where="sev=3").splitlines()) == 3

    correct(api, run, "b", fields={"sev": 2})
    assert ids(api, run, corrected=True) == "f"
    assert "No rule matched" in pages.get(f"/runs/{run['id']}/?rows=dropped").text
    assert "not by “nope”" in pages.get(f"/runs/{run['id']}/?sort=nope").text


def test_sorting_by_cost_reads_no_row_until_a_late_call_changes_a_cost(api, provider, worker, monkeypatch):
    monkeypatch.setattr(orderings, "QUICK_TO_READ", 1)
    run = api.run(
        map_spec(api, "id,text\na,A ticket of some length\nb,Bug\nc,A much longer ticket than all the rest\n")
    )
    with monkeypatch.context() as patch:
        patch.delattr("runs.service.result_table.by_cost")
        assert (ids(api, run, sort="cost_usd"), ids(api, run, sort="-cost_usd")) == ("bac", "cab")

    Run.objects.filter(Q(id=run["id"]) | Q(item_id="b")).update(cost=F("cost") + 10**9)
    assert ids(api, run, sort="cost_usd") == "acb"


def test_the_table_sorts_by_any_column_and_searches_in_any_alphabet(api, provider, worker, pages):
    items = "id,text,Created\na,Übersetzung fehlt,01/02/2027\nb,Bug,02/01/2027\nc,A much longer ticket than the rest,\n"
    run = api.run(map_spec(api, items, MODEL_RECIPE | {"columns": ["text"]}))
    assert [ids(api, run, sort=name) for name in ("-created", "item_text", "-cost_usd")] == ["bac", "cba", "cab"]
    assert (ids(api, run, where="Created=02/01/2027"), ids(api, run, q="übersetzung")) == ("b", "a")
    page = pages.get(f"/runs/{run['id']}/?sort=Created").text
    assert "01/02/2027" in page and "?sort=-Created" in page

    run = api.run(map_spec(api, items, RULES_RECIPE | {"reduce": {"sort": ["Created"]}}))
    assert "could be written like 31/01/2027" in pages.get(f"/runs/{run['id']}/").text


def test_a_correction_must_fit_the_recipe_and_come_from_the_runs_owner(api, worker, member, pages):
    run = api.run(map_spec(api, FIVE_TICKETS, RULES_RECIPE))
    path = f"/runs/{run['id']}/corrections"
    for change, cause in [
        ({"item_id": "a", "fields": {"sev": 9}}, "maximum"),
        ({"item_id": "a", "fields": {"other": 1}}, "not one of the recipe's fields"),
        ({"item_id": "a", "fields": {"sev": None}}, "null"),
        ({"item_id": "z"}, "no result"),
        ({"item_id": "a", "use": "example"}, "saved recipe"),
    ]:
        assert cause in api.refusal(path, change)["detail"]
    assert Api.in_process(ApiToken.issue(member)).http.post(path, json={"item_id": "a"}).status_code == 403
    typed = pages.post(f"{path}/", {"item_id": "a", "field": "sev", "value": "1,5"}, HTTP_ACCEPT="application/json")
    assert "“1,5” is not a whole number" in typed.json()["detail"]
    assert ids(api, run, corrected=True) == ""


def test_an_item_is_an_example_or_a_test_but_never_both(api, worker, provider, monkeypatch):
    monkeypatch.setattr(hooks, "KEEP_AS_TEST", hooks.Hook([f"{__name__}.keep_as_test"]))
    monkeypatch.setattr(hooks, "FORGET_TEST", hooks.Hook([f"{__name__}.forget_test"]))
    provider.script = rate_by_number
    api.send("PUT", "/recipes/mine", MODEL_RECIPE)
    run = api.run(map_spec(api, 3, "mine"))

    def examples():
        dataset = SavedRecipe.objects.get(name="mine").body.get("examples")
        return [item.fields for item in Dataset.objects.get(id=dataset).items.all()] if dataset else []

    correct(api, run, "t0", fields={"sev": 2}, use="test")
    assert (examples(), GOLDEN) == ([], {"t0": {"sev": 2}})
    correct(api, run, "t0", use="example")
    correct(api, run, "t0", fields={"sev": 3})
    assert (examples(), GOLDEN) == ([{"id": "t0", "text": "Ticket 0", "sev": 3, "columns read": ["text"]}], {})
    for items, shown in [
        (3, "Ticket 0"),
        ("id,text,note\na,Ticket 1,5", "text: Ticket 0"),
        ("id,body\na,Ticket 1", "Ticket 0"),
    ]:
        later = api.run(map_spec(api, items, "mine"))
        assert f'{{"item":"{shown}","answer":{{"sev":3}}}}' in provider.requests[-1].system
    assert "lack some columns that workers read: body" in later["quote"]["notes"][-1]
    correct(api, run, "t0", use="test")
    assert (examples(), GOLDEN) == ([], {"t0": {"sev": 3}})
    correct(api, run, "t0", use="")
    assert (examples(), GOLDEN) == ([], {})


def awkward_table():
    chance = random.Random(7)
    parts = ["=", "+", "-", "@", "'", '"', " ", "\t", "\r", "\n", ";", ",", "1", "é", "<&>", "_x000D_", "\x01", "😀"]
    texts = ["=HYPERLINK(1)", "'=a", "-5", "007", "x" + "😀" * 20_000, "long " * 15_000]
    texts += ["".join(chance.choices(parts, k=chance.randint(1, 6))) for _ in range(60)]
    return [["id", "=text", "sev"], *([f"-0{number}x", text, "mine"] for number, text in enumerate(texts))]


def test_an_export_has_no_formula_and_imports_again_unchanged(api, worker):
    header, *rows = awkward_table()
    run = api.run(map_spec(api, csv_text([header, *rows]), RULES_RECIPE))
    files = {format: export(api, run, format) for format in ("csv", "xlsx", "jsonl")}

    for format, data in files.items():
        again = api.all(f"/datasets/{api.upload(data, f'again.{format}')}/items")
        assert {item["item_id"]: [item["fields"][name] for name in header] for item in again} == {
            row[0]: row for row in rows
        }, format
        assert {str(item["fields"]["sev (result)"]) for item in again} == {"1"}

    cells = [cell for row in csv.reader(io.StringIO(files["csv"].decode("utf-8-sig"), newline="")) for cell in row]
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@")) and not cell[1:].isdigit()} == set()
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(files["xlsx"])).read("xl/worksheets/sheet1.xml")


def test_an_export_of_the_widest_items_imports_again(api, worker):
    row = {f"c{number}": f"a  {number}" for number in range(2000)}
    run = api.run(map_spec(api, csv_text([row, row.values()]), RULES_RECIPE))
    for format in ("csv", "xlsx", "jsonl"):
        (item,) = api.all(f"/datasets/{api.upload(export(api, run, format), f'again.{format}')}/items")
        assert item["fields"].items() >= row.items()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_may_outgrow_the_limit_on_uploads(api, worker, monkeypatch, format):
    data = export(api, api.run(map_spec(api, FIVE_TICKETS, RULES_RECIPE)), format)
    for module in (file_rows, own_exports):
        monkeypatch.setattr(module, "MAX_BYTES", len(data) // 2)
    assert len(api.all(f"/datasets/{api.upload(data, f'again.{format}')}/items")) == 5
    other = {"files": (f"other.{format}", data.replace(b"result_", b"rezult_"))}
    assert "the limit is" in api.refusal("/datasets", files=other)["detail"]


def test_an_exported_workbook_may_unpack_to_more_than_the_limit(api, worker, monkeypatch):
    data = export(api, api.run(map_spec(api, 50, RULES_RECIPE)), "xlsx")
    book = zipfile.ZipFile(io.BytesIO(data))
    parts = {name: book.read(name) for name in book.namelist()}
    for module in (file_rows, own_exports):
        monkeypatch.setattr(module, "MAX_BYTES", sum(map(len, parts.values())) // 2)
    assert len(api.all(f"/datasets/{api.upload(data, 'again.xlsx')}/items")) == 50
    other = zipped({name: part.replace(b"result_", b"rezult_") for name, part in parts.items()})
    assert "other.xlsx unpacks to" in api.refusal("/datasets", files={"files": ("other.xlsx", other)})["detail"]


def test_sorting_by_another_column_reads_the_items_once(api, worker, monkeypatch):
    run = api.run(map_spec(api, "id,text,age\na,x,10\nb,y,9\n", RULES_RECIPE))
    for sort, expected in (("age", ["b", "a"]), ("-age", ["a", "b"])):
        assert [row["item_id"] for row in api.get(f"/runs/{run['id']}/results", sort=sort)["items"]] == expected
        monkeypatch.setattr(ResultTable, "_by_item_column", None)


def test_numbered_items_keep_their_ids_through_an_export(api, worker):
    run = api.run(map_spec(api, "text\nHello\nProd is on fire\n", RULES_RECIPE))
    again = api.all(f"/datasets/{api.upload(export(api, run, 'csv'))}/items")
    assert [(item["item_id"], item["fields"]["text"]) for item in again] == [("2", "Prod is on fire"), ("1", "Hello")]
    assert "not as “.pdf”" in api.refusal(f"/runs/{run['id']}/export?format=pdf", method="GET")["detail"]


def test_a_spec_file_names_its_items_and_recipe_by_relative_path(installation, tmp_path):
    (tmp_path / "week.csv").write_text(FIVE_TICKETS)
    (tmp_path / "rules.json").write_text(json.dumps(RULES_RECIPE))
    (tmp_path / "job.toml").write_text('kind = "map"\nitems = "week.csv"\nrecipe = "rules.json"\n')
    ended = installation.run("run", tmp_path / "job.toml", "--json")
    assert json.loads(ended.stdout)["output"]["done"] == 5, ended.stderr
