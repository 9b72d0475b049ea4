"""What a quote needs to know of the items. It reads them only if some could be reused, or be too long."""

from dataclasses import dataclass, field

from django.db.models import QuerySet

from runs.models import Dataset, RecipeUse, Result
from runs.models.fields import to_json
from runs.strategies.map_reduce.forecast import MESSAGE_BYTES, longest_message, message_bytes
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reuse import find_originals, reuse_key


@dataclass(frozen=True)
class Survey:
    fresh: int  # The items that need an answer. Sizes are theirs, in bytes.
    mean_size: int
    longest: int
    reused: int = 0
    reused_cost: int = 0
    too_long: list[str] = field(default_factory=list)


def survey(plan: MapPlan, dataset: Dataset, usable: QuerySet[Result]) -> Survey:
    framing = MESSAGE_BYTES + sum(len(to_json(column).encode()) + 4 for column in plan.columns)
    mean = framing + -(-sum(dataset.column_bytes[column][0] for column in plan.columns) // plan.total)
    longest = framing + sum(dataset.column_bytes[column][1] for column in plan.columns)
    if plan.model is None:
        return Survey(plan.total, mean, longest)
    may_reuse = plan.reuse and RecipeUse.objects.filter(digest=plan.digest).exists()
    if longest <= longest_message(plan.prompt) and not may_reuse:
        return Survey(plan.total, mean, longest)
    return _read_items(plan, dataset, usable if may_reuse else usable.none())


def _read_items(plan: MapPlan, dataset: Dataset, usable: QuerySet[Result]) -> Survey:
    limit = longest_message(plan.prompt)
    items, too_long = [], []
    for position, item_id, fields in dataset.items.values_list("position", "item_id", "fields").iterator():
        text = plan.item_text(fields)
        if (size := message_bytes(text)) > limit:
            too_long.append(f"item {position + 1:,} (“{item_id}”)")
        else:
            items.append((reuse_key(plan.digest, text), size))
    originals = find_originals(usable, [key for key, _ in items])
    sizes = [size for key, size in items if key not in originals]
    return Survey(
        fresh=len(sizes),
        mean_size=-(-sum(sizes) // max(len(sizes), 1)),
        longest=max(sizes, default=0),
        reused=len(items) - len(sizes),
        reused_cost=sum(originals[key]["plain_cost"] for key, _ in items if key in originals),
        too_long=too_long,
    )
