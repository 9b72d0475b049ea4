"""What a map saved against one full-price call for each item, and what it teaches the next quote."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from runs.llm.prices import TOKEN_CLASSES, Usage
from runs.models import RecipeUse, Saving, Span, SpanState
from runs.models.run import root_of, subtree
from runs.money import exact
from runs.strategies.map_reduce.plan import MapPlan

Way = Saving.Way


class Tally:
    """Reads the calls when it is made; then `add` each item, and `store`."""

    def __init__(self, map_id: str, plan: MapPlan) -> None:
        self._map_id = map_id
        self._plan = plan
        self._saved: Counter[str] = Counter()
        self._items: Counter[str] = Counter()
        self._use: Counter[str] = Counter()
        self._plain_costs: Counter[str] = Counter()
        self._read_cache: set[str] = set()
        self.audits: Counter[bool] = Counter()
        calls = Span.objects.filter(subtree(map_id, "run_id"), kind="model", state=SpanState.DONE)
        columns = [f"{name}_tokens" for name in TOKEN_CLASSES]
        for run_id, cost, *tokens in calls.values_list("run_id", "cost", *columns).iterator() if plan.model else ():
            self._add_call(run_id, cost, Usage(*tokens))

    def add(self, child_id: str, output: Mapping[str, Any], size: int) -> int:
        """Returns what this item costs in a plain map."""
        if child_id in self._plain_costs:
            self._use.update(asked=1, text_bytes=size, routed=output.get("routed", 0))
            if "agreed" in output:
                self.audits[output["agreed"]] += 1
            return self._plain_costs[child_id]
        if original := output.get("original"):
            return self._add_free(Way.REUSE, original["plain_cost"])
        if output.get("worker") == "local":
            self._use.update(routed=1, kept=1)
            return self._add_free(Way.LOCAL, self._plan.plain_price.of(size))
        return 0

    def store(self) -> dict[str, Any]:
        """Safe to repeat. Returns the savings as the map's output lists them."""
        model = self._plan.model
        self._items[Way.CACHE] = len(self._read_cache)
        self._items[Way.BATCH] = len(self._plain_costs) if model and model.batched else 0
        savings = [
            Saving(
                run_id=self._map_id,
                job_id=root_of(self._map_id),
                way=way,
                items=self._items[way],
                amount=self._saved[way],
            )
            for way in Way
            if self._items[way] or self._saved[way]
        ]
        Saving.objects.bulk_create(
            savings, update_conflicts=True, unique_fields=["run", "way"], update_fields=["items", "amount"]
        )
        if model:
            prefix = None if model.batched else self._use["prefix_tokens"]
            measured = {**self._use, "prefix_tokens": prefix, "digest": self._plan.digest}
            RecipeUse.objects.update_or_create(run_id=self._map_id, defaults=measured)
        return {str(saving.way): {"items": saving.items, "usd": exact(saving.amount)} for saving in savings}

    def _add_free(self, way: str, plain_cost: int) -> int:
        self._items[way] += 1
        self._saved[way] += plain_cost
        return plain_cost

    def _add_call(self, run_id: str, cost: int, usage: Usage) -> None:
        model = self._plan.list_model
        assert model
        if run_id == self._map_id:  # The warm-up, which a plain map does without.
            self._saved[Way.CACHE] -= cost
            return
        cached = usage.prompt - usage.input
        at_list_price = model.cost(usage)
        plain = model.cost(Usage(input=usage.prompt, output=usage.output)) if cached else at_list_price
        self._plain_costs[run_id] += plain
        self._saved[Way.CACHE] += plain - at_list_price
        self._saved[Way.BATCH] += max(at_list_price - cost, 0)
        self._use["prompt_tokens"] += usage.prompt
        self._use["output_tokens"] += usage.output
        self._use["prefix_tokens"] = max(self._use["prefix_tokens"], cached)
        if usage.cache_read:
            self._read_cache.add(run_id)
