"""Storing a golden's labels, and freezing them."""

import hashlib
from collections.abc import Container, Iterable
from itertools import takewhile
from typing import Any

import orjson
from django.db import connection, transaction
from django.db.models import Max

from evals.models import Golden, Label, Suite
from evals.plans import Draft, GoldenPlan
from evals.scoring.checks import same
from evals.scoring.report import Fields, Try
from evals.store.bulk import chunks, insert_in_chunks
from evals.subjects import subject_of
from evals.subjects.maps import reduce_labels, sort_columns, tiers
from runs.models import Run
from runs.models.bulk import update_rows
from runs.models.fields import new_id, to_json

Ranking = list[list[str]]  # Tiers of item ids, best first.


def draft_for(suite: Suite, source: str) -> Draft:
    shape = subject_of(suite.kind).shape(suite)
    return Draft(
        suite_id=suite.id,
        source=source,
        dataset_id=suite.dataset_id,
        items_digest=suite.items_digest,
        answer_schema=shape.schema,
        compared=shape.closed,
        sort=shape.sort,
        order=shape.order,
    )


def open_golden(draft: Draft, run_id: str | None = None) -> Golden:
    with transaction.atomic():
        suite = Suite.objects.select_for_update().get(id=draft.suite_id)
        version = (suite.goldens.aggregate(last=Max("version"))["last"] or 0) + 1
        values = draft.model_dump(exclude={"answer_schema"}) | {"schema": draft.answer_schema, "version": version}
        return Golden.objects.create(id=run_id or new_id(), run_id=run_id, **values)


def open_golden_of_pass(run: Run) -> None:
    open_golden(GoldenPlan.model_validate(run.spec).draft, run.id)


def store_labels(golden: Golden, labels: Iterable[tuple[str, Try]], origin: str) -> None:
    rows = (
        {
            "golden_id": golden.id,
            "item_id": item_id,
            "fields": None if tried.fields is None else to_json(tried.fields),
            "origin": str(origin),
            "child_id": tried.child_id,
            "cost": tried.cost,
            "place": place,
            "tier": 0,
        }
        for place, (item_id, tried) in enumerate(labels)
    )
    insert_in_chunks(Label, rows)


def store_pass(golden_id: str, run_id: str, origin: str = Label.Origin.SEQUENTIAL) -> dict[str, Any]:
    """Safe to repeat after a resume: it fills in the items that had no label, and leaves corrections alone."""
    golden = Golden.objects.select_related("suite").get(id=golden_id)
    if not golden.digest:
        run, subject = Run.objects.get(id=run_id), subject_of(golden.suite.kind)
        wanted = set(golden.dataset.items.values_list("item_id", flat=True))
        labels = [
            (item_id, tried if tried.fields is None else tried._replace(fields=subject.as_label(tried.fields)))
            for item_id, tried in subject.tries(run)
            if item_id in wanted
        ]
        golden.labels.filter(fields=None).delete()
        store_labels(golden, labels, origin)
        if origin == Label.Origin.SEQUENTIAL:
            Golden.objects.filter(id=golden_id).update(cost=run.cost, seconds=seconds_of(run))
    return {"golden": golden_id, "labelled": golden.labels.exclude(fields=None).count()}


def seconds_of(run: Run) -> float:
    return run.duration.total_seconds() if run.duration else 0


def labels_of(golden: Golden) -> dict[str, Fields]:
    labels = golden.labels.values_list("item_id", "fields").iterator()
    return {item_id: fields for item_id, fields in labels if fields is not None}


def digest_of(labels: dict[str, Fields]) -> str:
    digest = hashlib.blake2b(digest_size=12)
    for pair in sorted(labels.items()):
        digest.update(orjson.dumps(pair, option=orjson.OPT_SORT_KEYS))
    return digest.hexdigest()


def can_order(key: str, field_names: Container[str], label: Fields) -> bool:
    """A sort key names a column, which every item has, or a field, which needs a label."""
    name = key.removeprefix("-")
    return name not in field_names or name in label


def usable_keys(sort: list[str], field_names: Container[str], labels: Iterable[Fields]) -> list[str]:
    """The leading keys that these labels can be ranked by. An item with no label for the first has no rank."""
    ranked = [label for label in labels if sort and can_order(sort[0], field_names, label)]
    usable = takewhile(lambda key: all(can_order(key, field_names, label) for label in ranked), sort)
    return list(usable) if ranked else []


def rank_labels(golden: Golden, labels: dict[str, Fields]) -> Ranking:
    columns = sort_columns(golden.dataset_id, golden.sort, golden.schema["properties"])
    tier_of = tiers(golden.sort, columns)
    ranking: dict[int, list[str]] = {}
    for item_id in reduce_labels(labels, columns, golden.sort, golden.order):
        ranking.setdefault(tier_of(item_id, labels[item_id]), []).append(item_id)
    return list(ranking.values())


def freeze_ranking(golden: Golden, ranking: Ranking) -> None:
    row_ids = dict(golden.labels.values_list("item_id", "id").iterator())
    ranked = ((item_id, tier) for tier, tied in enumerate(ranking) for item_id in tied)
    rows = ({"id": row_ids[item_id], "place": place, "tier": tier} for place, (item_id, tier) in enumerate(ranked))
    with connection.cursor() as cursor:
        for chunk in chunks(rows):
            update_rows(cursor, Label, ["id"], chunk)


def frozen_ranking(golden: Golden) -> Ranking:
    ranking: dict[int, list[str]] = {}
    for item_id, tier in golden.labels.values_list("item_id", "tier").iterator():
        ranking.setdefault(tier, []).append(item_id)
    return list(ranking.values())


def pass_accuracy(golden: Golden) -> float:
    """The sequential pass, scored against what its reviewer made of it. An item that it failed on is wrong."""
    corrected = golden.labels.filter(origin=Label.Origin.CORRECTED).values_list("fields", "original")
    wrong = sum(
        sum(original is None or not same(fields.get(name), original.get(name)) for name in golden.compared)
        for fields, original in corrected
        if fields is not None
    )
    return 1 - wrong / (golden.labels.exclude(fields=None).count() * len(golden.compared))
