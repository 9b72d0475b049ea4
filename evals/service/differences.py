"""What changed in a swarm, its items or its golden since the baseline."""

import difflib
from dataclasses import dataclass
from itertools import islice

from evals.models import Evaluation

DIFF_LINES = 60
DIFFED_LINES = 2000


@dataclass(frozen=True)
class Difference:
    name: str
    lines: list[tuple[str, str]]  # Each with its class: "added", "removed" or "".


def differences_from_baseline(evaluation: Evaluation) -> list[Difference]:
    if evaluation.baseline is None:
        return []
    before, now = evaluation.baseline.setup["texts"], evaluation.setup["texts"]
    if evaluation.baseline.golden_id != evaluation.golden_id:
        before, now = before | {"Golden": str(evaluation.baseline.golden)}, now | {"Golden": str(evaluation.golden)}
    differences = []
    for name in now | before:
        old, new = (side.get(name, "").splitlines()[:DIFFED_LINES] for side in (before, now))
        if before.get(name, "") != now.get(name, ""):
            lines = (
                line for line in islice(difflib.unified_diff(old, new, n=1), 2, None) if line[0] != "@" and line.strip()
            )
            marked = [({"+": "added", "-": "removed"}.get(line[0], ""), line[1:]) for line in islice(lines, DIFF_LINES)]
            differences.append(Difference(name, marked))
    return differences
