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
