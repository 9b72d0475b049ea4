"""A reused answer brings its correction along, so that nobody reviews the same item every week."""

from runs.models import Correction, Result
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.map_reduce.reuse import KEYS_AT_ONCE, copy_key, reusable_by, reuse_key


def carry_corrections(map_id: str, plan: MapPlan) -> None:
    """Only the last run that had the item counts, so a correction that was undone there stays undone."""
    earlier = Correction.objects.filter(run__recipe_use__digest=plan.digest).exclude(run_id=map_id)
    usable = reusable_by(map_id, earlier).select_related("item")
    corrections = {(each.run_id, each.item_id): each for each in usable if each.fields}
    texts = list({plan.item_text(each.item.fields) for each in corrections.values()})
    results = reusable_by(map_id, Result.objects.order_by("id"))
    for start in range(0, len(texts), KEYS_AT_ONCE):
        text_of = {
            key(plan.digest, text): text
            for text in texts[start : start + KEYS_AT_ONCE]
            for key in (reuse_key, copy_key)
        }
        rows = list(results.filter(reuse_key__in=text_of).values_list("reuse_key", "run_id", "item_id", "worker"))
        last = {text_of[key or ""]: corrections.get((run, item)) for key, run, item, _ in rows if run != map_id}
        carried = [
            Correction(run_id=map_id, item_id=item, fields=correction.fields, author_id=correction.author_id)
            for key, run, item, worker in rows
            if run == map_id and worker == "reused" and (correction := last.get(text_of[key or ""]))
        ]
        Correction.objects.bulk_create(carried, ignore_conflicts=True)
