import unicodedata

from tests.support.maps import FIVE_TICKETS, RULES_RECIPE, map_spec


def test_five_tickets_get_their_severities_buckets_and_the_same_top_three(api, worker):
    header, *rows = FIVE_TICKETS.splitlines()
    for order in (rows, rows[::-1], rows[2:] + rows[:2]):
        run = api.run(map_spec(api, "\n".join([header, *order]), RULES_RECIPE))

        assert (run["status"], run["partial"], run["cost_usd"]) == ("done", False, "0")
        assert {row["item_id"]: row["fields"]["sev"] for row in api.results(run)} == dict(a=3, b=2, c=1, d=2, e=3)  # noqa: C408
        assert run["output"]["buckets"] == {"sev": {"3": 2, "2": 2, "1": 1}}
        assert [row["item_id"] for row in run["output"]["top"]] == ["a", "e", "b"]


def test_an_item_that_no_rule_fits_is_dropped_with_the_reason(api, worker):
    rules = [{"match": "fire", "set": {"sev": 9}}, {"match": "invoice|refund|500", "set": {"sev": 2}}]
    run = api.run(map_spec(api, FIVE_TICKETS, RULES_RECIPE | {"rules": rules}))

    reasons = {row["item_id"]: row["reason"] for row in api.results(run) if row["status"] == "dropped"}
    assert "breaks the schema" in reasons["a"]
    assert reasons["c"] == "No rule matched."
    assert (run["status"], run["partial"], run["output"]["dropped_ids"]) == ("done", True, ["a", "c"])


def test_rules_see_values_and_not_column_names_or_ids(api, worker):
    run = api.run(map_spec(api, "id,product,text\n500,Chair,It squeaks\n", RULES_RECIPE))
    assert run["output"]["top"][0]["fields"] == {"sev": 1}


def test_a_long_list_becomes_pages_under_one_ranking(api, worker):
    run = api.run(map_spec(api, 200, RULES_RECIPE))

    pages = api.children(run)
    assert [len(api.children(page)) for page in pages] == [20] * 10
    assert {page["parent_run_id"] for page in pages} == {run["id"]}
    assert len({row["item_id"] for row in api.results(run)}) == run["output"]["done"] == 200


def test_rules_and_column_names_match_however_accents_and_spaces_are_stored(api, worker):
    rules = [{"match": "café crème", "set": {"sev": 3}}]
    recipe = RULES_RECIPE | {"rules": rules, "columns": ["Résumé"], "reduce": {"top": 1}}
    table = unicodedata.normalize("NFD", "id,Résumé\n1,Un café\u00a0crème\n")
    assert api.run(map_spec(api, table, recipe))["output"]["done"] == 1


def test_a_field_that_an_answer_omits_is_not_taken_from_a_column_of_its_name(api, worker):
    rules = [{"match": "fire", "set": {"sev": 2}}, {"set": {}}]
    recipe = RULES_RECIPE | {"rules": rules, "schema": RULES_RECIPE["schema"] | {"required": []}}
    output = api.run(map_spec(api, "id,text,sev\na,Hello,3\nb,On fire,1\n", recipe))["output"]
    assert [row["item_id"] for row in output["top"]] == ["b", "a"]
    assert output["buckets"] == {"sev": {"2": 1, "": 1}}


def test_a_word_boundary_that_could_never_match_is_refused_with_what_works(api, worker):
    def spec(pattern):
        recipe = RULES_RECIPE | {"rules": [{"match": pattern, "set": {"sev": 3}}]}
        return map_spec(api, "id,text\n1,Seit Mai ÜBERFÄLLIG\n2,überfälliger\n", recipe)

    assert r"(^|\PL)" in api.refusal("/runs", spec(r"\büberfällig\b"))["detail"]
    assert api.run(spec(r"(^|\PL)überfällig($|\PL)"))["output"]["dropped_ids"] == ["2"]
