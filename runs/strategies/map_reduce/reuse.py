"""An answer is paid for once: an unchanged item takes it from the run that made it."""

from collections.abc import Sequence
from typing import Any, TypedDict

import orjson
from django.db.models import QuerySet

from runs.llm.prices import Model
from runs.llm.prompt import fingerprint
from runs.models import Result
from runs.models.access import Row, reusable_with, sources_read
from runs.strategies.map_reduce.examples import Example
from runs.strategies.map_reduce.recipe import Recipe

JOB_OF_RESULT = "run__root_run_id"
KEYS_AT_ONCE = 5000


class Original(TypedDict):
    fields: dict[str, Any]
    run_id: str
    worker: str
    plain_cost: int


def recipe_digest(recipe: Recipe, model: Model, system: str, examples: list[Example]) -> str:
    """All that decides an answer, but the text that `columns` picks. Examples count by their content."""
    settings = recipe.model_dump(mode="json", exclude={"reduce", "model", "examples", "columns"})
    content = [(example.inputs, example.fields) for example in examples]
    return fingerprint(orjson.dumps([settings, model.id, model.thinking, system, content]))


def reuse_key(digest: str, text: str) -> str:
    return fingerprint(f"{digest}{text}".encode())


def copy_key(digest: str, text: str) -> str:
    """For a row that was itself reused. It differs, so that a search for originals never reads every week's copy."""
    return reuse_key(f"copy {digest}", text)


def reusable_by(map_id: str, rows: QuerySet[Row]) -> QuerySet[Row]:
    return reusable_with(sources_read(map_id), rows, JOB_OF_RESULT)


def find_originals(usable: QuerySet[Result], keys: Sequence[str]) -> dict[str, Original]:
    """The newest answer for each key. Only a row that was done has one."""
    found = {}
    for start in range(0, len(keys), KEYS_AT_ONCE):
        rows = usable.filter(reuse_key__in=keys[start : start + KEYS_AT_ONCE]).order_by("id")
        for key, fields, run_id, worker, cost in rows.values_list(
            "reuse_key", "fields", "child_id", "worker", "plain_cost"
        ):
            found[key or ""] = Original(fields=fields or {}, run_id=run_id, worker=worker, plain_cost=cost or 0)
    return found
