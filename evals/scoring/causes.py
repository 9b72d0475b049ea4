"""Why each item missed, and which part of the swarm that points to."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from evals.scoring.ranking import lost_ties
from evals.scoring.report import CAUSES
from evals.scoring.scorecard import Scorecard
from evals.scoring.trials import DROPPED, MISSING, Reference

# In the order that misses are listed. A "broke" item was right in every repeat of the baseline, and is now in none.
CHANGES = ("broke", "worse", "always", "", "better")


@dataclass
class Diagnosis:
    causes: list[str]
    changes: list[str]
    order: list[int]

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(self.causes)
        return {cause: counted[cause] for cause in CAUSES if counted[cause]}

    @property
    def look_at(self) -> str:
        counts = Counter(self.counts)
        worker = counts["misscored"] + counts["dropped"]
        if counts["reduce"]:
            also = " The worker has misses too." * bool(worker)
            return f"Look at reduce: it puts items in the wrong order even when their fields are right.{also}"
        if counts["missing"] > worker:
            return "Look at the provider and the cap: most misses never got an answer."
        if worker:
            return "Look at the worker: the misses are in its answers, and none is the fault of reduce."
        return "Look at reduce: the only misses are ties, which another sort key would settle." * bool(counts["tie"])


def diagnose(reference: Reference, card: Scorecard, baseline: Scorecard | None, top: int) -> Diagnosis:
    """An item pushed out of the top by another's wrong answer is no miss of its own: that answer is."""
    trials = card.attempt.trials
    status = np.array([trial.status for trial in trials])
    failed = ~card.passed.all(axis=0) & card.present
    first_failure = status[card.passed.argmin(axis=0), np.arange(len(failed))]
    tied = np.zeros_like(failed)
    if reference.tiers is not None and not card.misplaced.any():
        tied[: reference.ranked] = np.logical_or.reduce([lost_ties(reference.tiers, trial, top) for trial in trials])
    cause = np.select(
        [failed & (first_failure == DROPPED), failed & (first_failure == MISSING), failed, card.misplaced, tied],
        range(1, 6),
    )
    now = card.passed.mean(axis=0)
    before = np.where(baseline.present, baseline.passed.mean(axis=0), np.nan) if baseline else np.nan * now
    always = (now == 0) & ((before == 0) | (len(trials) > 1))
    change = np.select([(before == 1) & (now == 0), now < before, always, now > before], [0, 1, 2, 4], 3)
    change[~card.present] = CHANGES.index("")
    names = ("", "dropped", "missing", "misscored", "reduce", "tie")
    order = np.lexsort((np.where(cause == names.index("reduce"), 1, change), cause == 0))
    return Diagnosis([names[at] for at in cause], [CHANGES[at] for at in change], order[card.present[order]].tolist())
