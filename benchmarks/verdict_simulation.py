"""How often the whole verdict cries regression, for simulated workers with independent errors.

python -m benchmarks.verdict_simulation [TRIALS]
"""

import sys
from dataclasses import dataclass

import numpy as np

from evals.scoring.checks import same
from evals.scoring.report import Gates, Try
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


SCENARIOS = [
    Scenario("3 values", 3),
    Scenario("100 values", 100),
    Scenario("5 values, 3 repeats", 5, repeats=3),
    Scenario("5 values, 3 fields", 5, fields=3),
]


def judgements(scenario: Scenario, before: float, after: float, trials: int, seed: int = 4) -> list[Judgement]:
    """Each trial draws a new golden, baseline and candidate. Items are ranked by their first field."""
    random = np.random.default_rng(seed)
    names = [f"field{number}" for number in range(scenario.fields)]
    ids = list(map(str, range(ITEMS)))
    found = []
    for _ in range(trials):
        truth = random.integers(scenario.values, size=(ITEMS, scenario.fields))
        truth = truth[np.argsort(truth[:, 0])]
        labels = [dict(zip(names, row, strict=True)) for row in truth.tolist()]
        reference = Reference(ids, labels, truth[:, 0], dict.fromkeys(names, same))
        baseline, candidate = (
            score(reference, _attempt(reference, truth, scenario, accuracy, random), TOP)
            for accuracy in (before, after)
        )
        found.append(judge(candidate, baseline, Gates(top=TOP), None))
    return found


def share_failing(found: list[Judgement]) -> float:
    return sum(bool(judgement.reasons) for judgement in found) / len(found)


def _attempt(
    reference: Reference, truth: np.ndarray, scenario: Scenario, accuracy: float, random: np.random.Generator
) -> Attempt:
    trials = []
    for _ in range(scenario.repeats):
        error = random.integers(1, scenario.values, truth.shape) * (random.random(truth.shape) >= accuracy)
        rows = ((truth + error) % scenario.values).tolist()
        tries = (Try("done", dict(zip(reference.checks, row, strict=True)), row[0], row[0]) for row in rows)
        trials.append(Trial.of(reference, zip(reference.ids, tries, strict=True)))
    return Attempt(trials)


def main(trials: int) -> None:
    print("| Answers | Unchanged at 85%, called a regression | A fall to 75%, caught |\n|---|---|---|")
    for scenario in SCENARIOS:
        alarms, caught = (share_failing(judgements(scenario, 0.85, after, trials)) for after in (0.85, 0.75))
        print(f"| {scenario.name} | {alarms:.1%} | {caught:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
