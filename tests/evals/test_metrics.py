"""Each metric against a value worked out by hand, or by brute force that shares no code with it."""

from itertools import combinations, permutations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evals.scoring.causes import diagnose
from evals.scoring.checks import has_right_file, same
from evals.scoring.ranking import misplaced, rank_agreement, top_overlap
from evals.scoring.report import Try
from evals.scoring.scorecard import score
from evals.scoring.significance import paired_change, share_interval
from evals.scoring.trials import LAST, Attempt, Reference, Trial


def tiers(*values):
    return np.array(values, np.int64)


def every_top(ranking, top):
    """One top set for each way to break the ties."""
    answered = [item for item, tier in enumerate(ranking) if tier != LAST]
    return [set(sorted(order, key=lambda item: ranking[item])[:top]) for order in permutations(answered)]


rankings = st.integers(1, 5).flatmap(
    lambda size: st.tuples(
        st.lists(st.integers(0, 2), min_size=size, max_size=size),
        st.lists(st.sampled_from([0, 1, 2, LAST]), min_size=size, max_size=size),
    )
)


@given(rankings, st.integers(1, 7))
def test_overlap_is_the_mean_over_the_swarms_ties_of_the_best_over_the_goldens(pair, top):
    golden, swarm = pair
    right = every_top(golden, top)
    expected = fmean(max(len(chosen & wanted) for wanted in right) for chosen in every_top(swarm, top))
    assert top_overlap(tiers(*golden), tiers(*swarm), top) == pytest.approx(expected / min(top, len(golden)))


@pytest.mark.parametrize(
    ("golden", "swarm", "top", "expected"),
    [
        ((0, 1, 2, 3), (0, 2, 1, 3), 2, 1 / 2),
        ((0, 1, 1, 1), (0, 3, 2, 1), 2, 1),  # Any of the golden's tied items will do.
        ((0, 1, 1, 1), (3, 0, 1, 2), 2, 1 / 2),  # But they cannot stand in for the one above them.
        ((0, 1, 2, 3), (0, 0, 0, 0), 1, 1 / 4),  # Calling everything urgent earns only chance.
        ((0, 1, 2), (2, 1, 0), 50, 1),  # N above the item count.
        ((0, 1, 2), (0, 1, LAST), 50, 2 / 3),  # An error stays in the denominator.
        ((), (), 10, None),
    ],
)
def test_overlap_by_hand(golden, swarm, top, expected):
    assert top_overlap(tiers(*golden), tiers(*swarm), top) == pytest.approx(expected)


@given(rankings)
def test_rank_agreement_is_tau_b(pair):
    signs = [[np.sign(side[a] - side[b]) for a, b in combinations(range(len(side)), 2)] for side in pair]
    untied = [sum(map(abs, side)) for side in signs]
    expected = np.dot(*signs) / np.sqrt(untied[0] * untied[1]) if all(untied) else 0 if untied[0] else None
    assert rank_agreement(tiers(*pair[0]), tiers(*pair[1])) == pytest.approx(expected, abs=1e-8)


def test_a_new_tie_break_misplaces_nothing_and_a_reversal_does():
    assert not misplaced(tiers(0, 0, 1, 2, 2), [1, 0, 2, 4, 3]).any()
    assert misplaced(tiers(0, 0, 1, 2, 2), [4, 3, 2, 1, 0]).tolist() == [True, True, False, True, True]


def test_a_scorecard_by_hand():
    reference = Reference(list("abcde"), [{"sev": n} for n in (3, 3, 2, 2, 1)], tiers(0, 0, 1, 1, 2), {"sev": same})
    answers = {
        "a": Try("done", {"sev": 3}, 1, 0),
        "e": Try("done", {"sev": 3}, 2, 0),
        "c": Try("done", {"sev": 2}, 3, 1),
        "b": Try("dropped", None),
        "d": Try("missing", None),
        "unlabelled": Try("done", {"sev": 3}),
    }
    card = score(reference, Attempt([Trial.of(reference, answers.items())]), 3)

    metrics = card.metrics
    assert (metrics.items, metrics.accuracy, metrics.dropped_rate, metrics.missing_rate) == (5, {"sev": 0.4}, 0.2, 0.2)
    assert metrics.top_overlap == pytest.approx(2 / 3)
    # Concordant: ac, ad. Discordant: bc, be, ce, de. Each side has two tied pairs of ten.
    assert metrics.rank_agreement == pytest.approx((2 - 4) / 8)
    assert metrics.confusion == {"sev": {"3": {"3": 1, "(dropped)": 1}, "2": {"2": 1, "(missing)": 1}, "1": {"3": 1}}}
    assert diagnose(reference, card, None, 3).causes == ["", "dropped", "", "missing", "misscored"]


def test_an_empty_slice_has_no_figures():
    reference = Reference([], [], tiers(), {"sev": same})
    card = score(reference, Attempt([Trial(reference)]), 10)
    metrics = card.metrics
    assert (metrics.items, metrics.accuracy, metrics.top_overlap, metrics.rank_agreement) == (0, {}, None, None)
    assert diagnose(reference, card, None, 10).counts == {}


def test_the_interval_and_the_paired_test_match_their_formulas():
    assert share_interval(0.85, 100) == pytest.approx((0.7672, 0.9069), abs=1e-4)
    change = paired_change(np.array([[1] * 9 + [0] + [1] * 30]), np.array([[0] * 9 + [1] + [1] * 30]), 0.02)
    assert (change.worse, change.better, change.delta) == (9, 1, -0.2)
    assert change.p_value == pytest.approx((10 + 1) / 2**10)
    assert change.interval[0] < -0.2 < change.interval[1] < 0


def test_text_matches_without_case_and_lists_without_order():
    assert same("Acme  Ltd", " acme ltd") and same(["a", "B"], ["b", "a"]) and same(2, 2.0)
    assert not same("007", "7") and not same(["a"], ["a", "b"]) and not same(1, None)


@pytest.mark.parametrize("label", ["app/retry.py", "./app/retry.py", "app\\retry.py", ".\\app\\retry.py"])
def test_a_right_file_is_found_however_its_path_is_written(label):
    files = ["retry.py", "app/retry.py"]
    assert [has_right_file([label], files, first) for first in (1, 2)] == [False, True]
