from decimal import Decimal

import numpy as np
import pytest

from benchmarks.verdict_simulation import SCENARIOS, judgements, share_failing
from evals.scoring.checks import same
from evals.scoring.report import Gates, SequentialPass, Try
from evals.scoring.scorecard import score
from evals.scoring.significance import always_failing
from evals.scoring.trials import Attempt, Reference, Trial
from evals.scoring.verdict import judge


def card(size, *wrong_by_repeat, **options):
    """The golden ranks item 0 first. A wrong answer sends its item to the bottom."""
    reference = Reference([*map(str, range(size))], [{"ok": True}] * size, np.arange(size), {"ok": same})
    trials = [
        Trial.of(
            reference,
            ((str(n), Try("done", {"ok": n not in wrong}, *[n + size * (n in wrong)] * 2)) for n in range(size)),
        )
        for wrong in wrong_by_repeat
    ]
    return score(reference, Attempt(trials, **options), 10)


def verdict(now, before, sequential=None, **gates):
    return judge(now, before, Gates(top=10, **gates), sequential)


@pytest.mark.parametrize("scenario", SCENARIOS[:2], ids=lambda scenario: scenario.name)
def test_noise_passes_and_a_fall_of_ten_points_is_caught(scenario):
    unchanged = judgements(scenario, 0.85, 0.85, 150)
    assert share_failing(unchanged) <= 0.05
    assert share_failing(judgements(scenario, 0.85, 0.75, 80)) >= 0.9
    assert any("too noisy to gate on" in note for note in unchanged[0].notes)
    assert not unchanged[0].too_small


def test_any_net_loss_counts_for_a_deterministic_worker():
    before = card(500, {100}, deterministic=True)
    assert "deterministic" in verdict(card(500, {100, 200}, deterministic=True), before).reasons[0]
    traded = verdict(card(500, {200}, deterministic=True), before)
    assert not traded.reasons
    assert "1 item (200) went from always right to always wrong" in traded.summary
    assert not verdict(card(500, {100, 200}), card(500, {100})).reasons


def test_one_item_that_always_fails_does_not_hide_in_the_mean():
    broke = "1 item (99) went from always right to always wrong"
    # A steady worker has no noise to blame, even if other items got better.
    assert verdict(card(500, {99}, {99}), card(500, {50, 51}, {50, 51})).reasons == [broke]
    # Among items that waver, three repeats can split cleanly by chance. It is named, and rechecked.
    noisy = verdict(card(500, {99, 20, 21}, {99, 22}, {99, 23}), card(500, {30, 31}, {32, 33}, {34}))
    assert not noisy.reasons
    assert broke in noisy.summary and noisy.suspects == ["99"]
    assert not verdict(card(500, {99, 20}, {99, 22}), card(500, {30})).suspects


def test_six_repeats_find_one_broken_item_among_500_noisy_ones():
    random = np.random.default_rng(4)

    def noisy(*broken):
        return card(500, *({*np.flatnonzero(random.random(500) < 0.15).tolist(), *broken} for _ in range(6)))

    before = noisy()
    steady = int(np.flatnonzero(before.passed.all(axis=0))[-1])
    assert verdict(noisy(steady), before).reasons == [f"1 item ({steady}) went from always right to always wrong"]
    assert not verdict(noisy(), before).reasons


def test_the_chance_of_a_clean_split_by_counting():
    """Two items failed in 2 of 4 tries. Each has 6 ways to do so, and 11 of the 36 have a clean split."""
    before, after = np.array([[1, 0, 0], [1, 1, 1]], bool), np.array([[0, 0, 1], [0, 1, 1]], bool)
    assert always_failing(before, after) == pytest.approx(11 / 36)


def test_a_small_slice_is_said_to_be_too_small():
    found = verdict(card(20, {15, 16, 17}), card(20, ()))
    assert not found.reasons
    assert "too small to tell" in found.summary


def test_the_default_floor_gates_beyond_noise_and_a_chosen_one_always():
    before = card(500, range(100, 110))
    assert not verdict(card(500, range(3)), before).reasons
    assert verdict(card(500, range(8)), before).reasons == ["top-10 overlap is 20%, under the floor of 80%"]
    assert verdict(card(500, range(3)), None, min_top_overlap=0.8).reasons
    assert not verdict(card(500, range(2)), None, min_top_overlap=0.8).reasons


def test_the_cost_ceiling_and_a_swarm_that_is_not_worth_it():
    now = card(50, {20}, cost=2 * 10**9, seconds=5)
    assert verdict(now, None, max_cost_usd=Decimal("1.5")).reasons == [
        "a pass cost $2.00, which is over the ceiling of $1.50"
    ]
    assert not verdict(now, None, max_cost_usd=2).reasons
    assert "not worth it" in verdict(now, None, SequentialPass(cost_usd=2, seconds=60, accuracy=1)).notes[0]
    assert not verdict(now, None, SequentialPass(cost_usd=3, seconds=60, accuracy=1)).notes
    assert not verdict(now, None, SequentialPass(cost_usd=1, seconds=60, accuracy=0.9)).notes
