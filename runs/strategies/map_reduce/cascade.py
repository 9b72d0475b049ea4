"""Who answers which item in a cascade: the sample, the audit, and what a calibration reports."""

import hashlib
import math
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from pydantic import BaseModel

from runs.strategies.map_reduce.examples import Example
from runs.strategies.map_reduce.recipe import Recipe

FEWEST_EXAMPLES = 200
EXAMPLES_PER_VALUE = 10
# A precision cannot be shown with fewer examples than would hold a few mistakes at that precision.
MISTAKES_TO_SEE = 4
LARGEST_SAMPLE = 2000
AUDITED_SHARE = 0.02
FEWEST_AUDITED = 10


class Guess(TypedDict):
    """The local classifier's answer for one item."""

    fields: dict[str, Any]
    confidence: float
    route: Literal["keep", "audit", "model"]


class Calibration(BaseModel):
    precision: float
    against: Literal["examples", "model"]
    held_out: int
    threshold: float | None  # None when no confidence reaches the precision, and nothing is kept.
    reached: float | None  # The share right among the held-out examples at or above the threshold.


def sample_size(recipe: Recipe, examples: list[Example], total: int, page_size: int) -> int:
    """How many items the model must label first, in whole pages."""
    values = max(map(len, recipe.choices.values()))
    wanted = max(FEWEST_EXAMPLES, EXAMPLES_PER_VALUE * values, round(MISTAKES_TO_SEE / (1 - recipe.precision)))
    whole = sum(len(example.fields) == len(recipe.field_names) for example in examples)
    lacking = max(min(wanted, LARGEST_SAMPLE) - whole, 0)
    return min(math.ceil(lacking / page_size) * page_size, total)


def audit_size(kept: int) -> int:
    return max(round(kept * AUDITED_SHARE), min(FEWEST_AUDITED, math.ceil(kept / 10)))


def draw(texts: Mapping[int, str], count: int, purpose: str) -> list[int]:
    """Positions picked by the hash of their text: as good as random, and mostly the same in next week's export."""

    def lot(position: int) -> bytes:
        return hashlib.blake2b(f"{purpose}\n{texts[position]}".encode(), digest_size=8).digest()

    return sorted(sorted(texts, key=lot)[:count])
