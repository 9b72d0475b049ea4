import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.strategies.map_reduce.recipe import Reduce
from runs.strategies.map_reduce.reduce import Answer, rank, summarise

REDUCE = Reduce(sort=["-sev", "age"], buckets=["sev"], top=3)
ids = st.sampled_from("abcdefgh")
items = st.dictionaries(ids, st.fixed_dictionaries({"age": st.sampled_from(["2", "10", "", "old"])}))
answers = st.lists(
    st.builds(Answer, ids, st.just("done"), st.fixed_dictionaries({"sev": st.integers(1, 3)}))
    | st.builds(Answer, ids, st.sampled_from(["dropped", "missing"]), reason=st.text(max_size=2))
)


@given(items, answers, st.randoms())
def test_order_of_arrival_and_duplicates_change_nothing(items, answers, random):
    again = random.sample(answers * 2, 2 * len(answers))
    assert rank(dict(reversed(items.items())), again, REDUCE) == rank(items, answers, REDUCE)


@given(items, answers)
def test_every_item_has_exactly_one_row(items, answers):
    ranked = rank(items, answers, REDUCE)
    output = summarise(items, ranked, REDUCE)

    assert sorted(row.item_id for row in ranked) == sorted(items)
    assert output["total"] == output["done"] + output["dropped"] + output["missing"] == len(items)
    assert sum(output["buckets"]["sev"].values()) == output["done"]
    severities = [row.fields["sev"] for row in ranked if row.status == "done"]
    assert severities == sorted(severities, reverse=True)


def test_numbers_in_text_sort_by_size_and_blanks_come_last_either_way():
    items = {"a": {"age": "10"}, "b": {"age": ""}, "c": {"age": "9"}, "d": {"age": "9"}}
    answers = [Answer(item_id, "done", {}) for item_id in items]
    assert [row.item_id for row in rank(items, answers, Reduce(sort=["age"]))] == list("cdab")
    assert [row.item_id for row in rank(items, answers, Reduce(sort=["-age"]))] == list("acdb")


def ranked_by(values, key="at"):
    items = {str(-number): {"at": value} for number, value in enumerate(values)}
    reduce = Reduce(sort=[key])
    ranked = rank(items, [Answer(item_id, "done", {}) for item_id in items], reduce)
    return [items[row.item_id]["at"] for row in ranked], summarise(items, ranked, reduce).get("notes")


@pytest.mark.parametrize(
    "values",
    [
        ["-$20", ".5", "$999", "1,234.5", "1E+04"],
        ["low", "Medium", "HIGH", "very_high", "Critical"],
        ["9,5 €", "999", "1.234,5", "10\u00a0000"],
        ["30/Dec/22 9:05 PM", "2/Jan/23 12:10 AM", "2/Jan/23 9:00 AM", "2/Jan/23 1:00 PM"],
        ["12/30/2026", "1/2/2027", "1/13/2027"],
        ["30.12.2026 23:00", "02.01.2027", "01.02.2027"],
        ["December 3, 2026", "Apr 1, 2027"],
        ["2027-01-02T09:00:00+02:00", "2027-01-02T08:00:00Z"],
    ],
)
def test_a_columns_numbers_and_dates_sort_by_size_however_they_are_written(values):
    assert ranked_by(values) == (values, None)
    assert ranked_by(values, "-at") == (values[::-1], None)


def test_text_among_sizes_never_leads():
    assert ranked_by(["n/a", "", "9", "10"], "-at")[0] == ["10", "9", "n/a", ""]


def test_a_column_that_can_be_read_two_ways_says_so_when_that_changes_the_order():
    assert ranked_by(["01/02/2027", "01/03/2027"])[1] is None
    assert "read like 01/31/2027, but could be written like 31/01/2027" in ranked_by(["01/02/2027", "02/01/2027"])[1][0]
    assert "like 1,234.5, but could be written like 1.234,5" in ranked_by(["1,234", "20"])[1][0]


@given(st.lists(st.text("019.,-/:$e \nJan", max_size=10) | st.text(max_size=4), max_size=6))
def test_any_column_can_be_ranked(values):
    assert sorted(ranked_by(values)[0]) == sorted(values)
