"""How often the whole verdict cries regression, for simulated workers with independent errors.

python -m benchmarks.verdict_simulation [TRIALS]
"""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from evals.scoring.checks import same
from evals.scoring.report import RECHECK_TRIES, Gates, Try
from evals.scoring.scorecard import score
from evals.scoring.trials import Attempt, Reference, Trial
from evals.scoring.verdict import Judgement, judge

ITEMS, TOP = 500, 10


@dataclass(frozen=True)
class Scenario:
    name: str
    values: int  # Few values give long ties; many give a ranking with almost none.
    repeats: int = 1
    fields: int = 1
    uneven: bool = False  # Most items are nearly always right, and a few nearly always wrong.


SCENARIOS = [
    Scenario("3 values", 3),
    Scenario("100 values", 100),
    Scenario("5 values, 3 repeats", 5, repeats=3),
    Scenario("5 values, 3 fields", 5, fields=3),
    Scenario("5 values, 2 repeats, items of uneven difficulty", 5, repeats=2, uneven=True),
]


def judgements(
    scenario: Scenario, before: float, after: float, trials: int, break_one: bool = False, seed: int = 4
) -> list[Judgement]:
    """Each trial draws a new golden, baseline and candidate. Items are ranked by their first field."""
    random = np.random.default_rng(seed)
    return [_judgement(scenario, before, after, break_one, random) for _ in range(trials)]


def _judgement(scenario: Scenario, before: float, after: float, break_one: bool, random: Generator) -> Judgement:
    names = [f"field{number}" for number in range(scenario.fields)]
    truth = random.integers(scenario.values, size=(ITEMS, scenario.fields))
    truth = truth[np.argsort(truth[:, 0])]
    labels = [dict(zip(names, row, strict=True)) for row in truth.tolist()]
    reference = Reference(list(map(str, range(ITEMS))), labels, truth[:, 0], dict.fromkeys(names, same))
    chances = random.beta(before, 1 - before, truth.shape) if scenario.uneven else np.full(truth.shape, before)
    baseline = score(reference, _attempt(reference, truth, scenario, chances, random), TOP)
    chances *= after / before
    if break_one:
        chances[random.choice(np.flatnonzero(baseline.passed.all(axis=0)))] = 0
    candidate = score(reference, _attempt(reference, truth, scenario, chances, random), TOP)
    found = judge(candidate, baseline, Gates(top=TOP), None)
    if found.reasons or not found.suspects:
        return found
    rechecked = {
        item: "right" if random.binomial(RECHECK_TRIES, chances[int(item)].prod()) else "wrong"
        for item in found.suspects
    }
    return judge(candidate, baseline, Gates(top=TOP), None, rechecked)


def share_failing(found: list[Judgement]) -> float:
    return sum(bool(judgement.reasons) for judgement in found) / len(found)


def _attempt(
    reference: Reference, truth: np.ndarray, scenario: Scenario, chances: np.ndarray, random: Generator
) -> Attempt:
    trials = []
    for _ in range(scenario.repeats):
        error = random.integers(1, scenario.values, truth.shape) * (random.random(truth.shape) >= chances)
        rows = ((truth + error) % scenario.values).tolist()
        tries = (Try("done", dict(zip(reference.checks, row, strict=True)), row[0], row[0]) for row in rows)
        trials.append(Trial.of(reference, zip(reference.ids, tries, strict=True)))
    return Attempt(trials)


def main(trials: int) -> None:
    print("| Answers | Unchanged at 85%, called a regression | A fall to 75%, caught | One item broken, caught |")
    print("|---|---|---|---|")
    for scenario in SCENARIOS:
        changes = ((0.85, False), (0.75, False), (0.85, True))
        shares = (share_failing(judgements(scenario, 0.85, after, trials, one)) for after, one in changes)
        print(f"| {scenario.name} |", *(f"{share:.1%} |" for share in shares), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
