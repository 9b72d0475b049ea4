"""Adds a transaction's settlements to the Spend rows, in one statement."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from django.db.backends.utils import CursorWrapper

from runs.llm.prices import Model, Usage
from runs.models import Span, Spend, StoredPrompt
from runs.models.bulk import Row, insert_rows
from runs.models.run import root_of

SUMMED = ("cost", "unconfirmed", "calls", "tokens", "cache_saved")
DEAREST = ("dearest_cost", "dearest_run_id")
_IS_DEARER = "excluded.dearest_cost > runs_spend.dearest_cost"
_MERGE = "ON CONFLICT (job_id, day, model) DO UPDATE SET " + ", ".join(
    [f"{name} = runs_spend.{name} + excluded.{name}" for name in SUMMED]
    + [f"{name} = CASE WHEN {_IS_DEARER} THEN excluded.{name} ELSE runs_spend.{name} END" for name in DEAREST]
)


@dataclass(slots=True)
class Charge:
    """A change to what one call cost. Only a call that was answered has a `usage`."""

    run_id: str
    key: str
    attempt: int
    day: date
    model: str
    prompt_id: str | None
    cost: int
    unconfirmed: int
    usage: Usage | None


def add_to_spend(cursor: CursorWrapper, charges: list[Charge]) -> None:
    rows: dict[tuple[str, date, str], Row] = {}
    _name_models([charge for charge in charges if not charge.model])
    for charge in charges:
        key = (root_of(charge.run_id), charge.day, charge.model)
        if (row := rows.get(key)) is None:
            row = rows[key] = {"job_id": key[0], "day": charge.day.isoformat(), "model": charge.model}
            row |= dict.fromkeys(SUMMED, 0) | {"dearest_cost": 0, "dearest_run_id": ""}
        row["cost"] += charge.cost
        row["unconfirmed"] += charge.unconfirmed
        if usage := charge.usage:
            row["calls"] += 1
            row["tokens"] += usage.prompt + usage.output
            # A late reply replaces an unconfirmed charge, and then `cost` is only the difference.
            whole = charge.cost - charge.unconfirmed
            if usage.prompt != usage.input and charge.prompt_id:
                row["cache_saved"] += _saved_by_caching(_prices(charge.prompt_id), usage, whole)
            if whole > row["dearest_cost"]:
                row["dearest_cost"], row["dearest_run_id"] = whole, charge.run_id
    insert_rows(cursor, Spend, rows.values(), _MERGE)


def _name_models(charges: list[Charge]) -> None:
    """For calls that were held by another worker, or long ago in a batch."""
    if not charges:
        return
    spans = Span.objects.filter(run_id__in={charge.run_id for charge in charges}, kind="model")
    named = {row[:3]: row[3:] for row in spans.values_list("run_id", "key", "attempt", "model", "prompt_id")}
    for charge in charges:
        charge.model, charge.prompt_id = named[charge.run_id, charge.key, charge.attempt]


def _saved_by_caching(model: Model, usage: Usage, cost: int) -> int:
    """In proportion to `cost`, which a batch halves. Negative for a call that wrote the cache."""
    uncached = model.cost(Usage(usage.prompt, usage.output, web_searches=usage.web_searches, us_only=usage.us_only))
    return cost * uncached // model.cost(usage) - cost if cost else 0


@lru_cache(1000)
def _prices(prompt_id: str) -> Model:
    return Model.model_validate(StoredPrompt.objects.values_list("model", flat=True).get(digest=prompt_id))
