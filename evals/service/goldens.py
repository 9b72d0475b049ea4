"""A golden's life: drafted from a pass or a run, then corrected, approved, and revised as a new version."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from evals.access import follow_sources, require_curator
from evals.models import Golden, Label, Suite
from evals.scoring.report import Fields
from evals.service.slices import items_of
from evals.specs import GoldenSpec
from evals.store import goldens as stored
from evals.store.bulk import chunks
from evals.subjects import subject_of
from runs.models import Dataset, JobSource, Run, Status
from runs.models.run import ACTIVE
from runs.refusal import BadInput, Refusal
from runs.service.launching import launch
from runs.sources.field_values import FieldReader, read_fields


class Frozen(BaseModel):
    """An approved golden's reduce and ranking, as a baseline file keeps them."""

    digest: str
    items_digest: str
    compared: list[str]
    sort: list[str]
    order: dict[str, list[str]] = {}
    ranking: stored.Ranking

    def ranks(self, golden: Golden, labels: dict[str, Fields]) -> bool:
        is_same = (self.digest, self.items_digest) == (golden.digest, golden.items_digest)
        return is_same and sorted(item_id for tier in self.ranking for item_id in tier) == sorted(labels)


def start_sequential_pass(user: User, spec: GoldenSpec, key: str = "") -> Golden:
    return Golden.objects.get(id=launch(user, spec, key).id)


def adopt_run(user: User, suite: Suite, run: Run) -> Golden:
    """A finished map's answers as the labels, so that another run can be compared with it."""
    require_curator(user, suite)
    if suite.kind != "map" or run.kind != "map" or run.status != Status.DONE:
        raise BadInput("Labels can be taken only from a map run that is done, and only for a suite of maps.")
    golden = stored.open_golden(stored.draft_for(suite, f"The answers of run {run.id}"))
    follow_sources(suite, set(JobSource.objects.filter(job_id=run.root_run_id).values_list("source", flat=True)))
    if not stored.store_pass(golden.id, run.id, Label.Origin.RUN)["labelled"]:
        golden.delete()
        raise BadInput(f"Run {run.id} answered none of this suite's items.")
    return golden


def correct(user: User, golden: Golden, item_id: str, values: Fields) -> Label:
    """Sets the fields given. An empty value takes that field's label away."""
    require_curator(user, golden.suite)
    if unknown := values.keys() - golden.schema["properties"].keys():
        raise BadInput(f"“{min(unknown)}” is not a field. The fields are: {', '.join(golden.schema['properties'])}.")
    readers = {name: FieldReader(golden.schema, name) for name in values}
    given = read_fields(readers, values, f"Item “{item_id}”")
    for name, value in given.items():
        if problems := readers[name].problems(value):
            raise BadInput(f"Item “{item_id}”, {name}: {problems}.")
    with while_draft(golden):
        if (label := golden.labels.filter(item_id=item_id).first()) is None:
            raise BadInput(f"This golden has no item “{item_id}”.")
        fields = {name: value for name, value in (label.fields or {}).items() if name not in values} | given
        if fields != (label.fields or {}):
            if label.origin != Label.Origin.CORRECTED:
                label.original = label.fields
            label.fields, label.origin, label.corrected_by = fields or None, Label.Origin.CORRECTED, user
            label.save()
    return label


def approve(user: User, golden: Golden, frozen: Frozen | None = None) -> Golden:
    require_curator(user, golden.suite)
    if golden.approved_at:
        return golden
    if Run.objects.filter(id=golden.run_id or "", status__in=ACTIVE).exists():
        raise BadInput("The sequential pass is still working. Approve its labels when it has ended.")
    if not golden.labels.exclude(fields=None).exists():
        raise BadInput("This golden has no labels, so there is nothing to approve.")
    # Ranking takes too long for one transaction, so the labels are closed to corrections first.
    Golden.objects.filter(id=golden.id, digest="").update(digest="closing")
    golden.labels.filter(fields=None).delete()
    labels = stored.labels_of(golden)
    sort, golden.order = (frozen.sort, frozen.order) if frozen else (golden.sort, golden.order)
    golden.digest = stored.digest_of(labels)
    golden.sort = stored.usable_keys(sort, golden.schema["properties"], labels.values())
    if unused := sort[len(golden.sort) :]:
        effect = f"are compared by {', '.join(golden.sort)} alone" if golden.sort else "are not compared"
        golden.notes += [f"Reduce sorts by “{unused[0].removeprefix('-')}”, which lacks labels, so rankings {effect}."]
    if not any(labels.values()):
        golden.notes += ["No label has files or mentions, so all that is checked is that each question is answered."]
    ranking = frozen.ranking if frozen and frozen.ranks(golden, labels) else stored.rank_labels(golden, labels)
    stored.freeze_ranking(golden, ranking)
    golden.accuracy = None if golden.cost is None else stored.pass_accuracy(golden)
    golden.approved_at, golden.approved_by = timezone.now(), user
    golden.save()
    return golden


def revise(user: User, golden: Golden) -> Golden:
    """A new draft with the same labels, on the suite's items, schema and reduce as they are now."""
    suite = golden.suite
    require_curator(user, suite)
    draft = stored.draft_for(suite, f"Revised from v{golden.version}")
    names = draft.answer_schema["properties"]
    added = [name for name in draft.compared if name not in golden.schema["properties"]]
    draft.compared = [name for name in golden.compared if name in names] + added or draft.compared
    revised = stored.open_golden(draft)
    place = 0
    for items in chunks(items_of(suite.dataset)):
        ids = [item_id for item_id, _ in items]
        earlier = {label.item_id: label for label in golden.labels.filter(item_id__in=ids)}
        texts = dict(golden.dataset.items.filter(item_id__in=ids).values_list("item_id", "fields"))
        labels = []
        for item_id, fields in items:
            # An item whose text has changed needs a new label.
            is_same = _content(texts.get(item_id, {}), golden.dataset) == _content(fields, suite.dataset)
            label = (earlier.get(item_id) if is_same else None) or Label(item_id=item_id, origin=Label.Origin.IMPORTED)
            label.pk, label.golden, label.place = None, revised, (place := place + 1)
            label.fields = label.fields and {name: value for name, value in label.fields.items() if name in names}
            labels.append(label)
        Label.objects.bulk_create(labels)
    if suite.items_digest == golden.items_digest:
        revised.cost, revised.seconds = golden.cost, golden.seconds
        revised.save(update_fields=["cost", "seconds"])
    return revised


def discard(user: User, golden: Golden) -> None:
    require_curator(user, golden.suite)
    if any(run.can_cancel for run in Run.objects.filter(id=golden.run_id or "").only("status")):
        raise BadInput("Its sequential pass has not ended. Cancel that first.")
    with while_draft(golden):
        golden.delete()


def flags(golden: Golden) -> list[str]:
    """What has moved on since these labels were made."""
    suite = golden.suite
    found = ["The suite's items have changed since this golden was made."] * (suite.items_digest != golden.items_digest)
    try:
        shape = subject_of(suite.kind).shape(suite)
    except Refusal as refusal:
        return [*found, refusal.detail]
    if shape.schema != golden.schema:
        found.append("The recipe's schema has changed since this golden was made.")
    if shape.sort[: len(golden.sort)] != golden.sort:
        now = ", ".join(shape.sort) or "id"
        found.append(f"This golden is ranked by {', '.join(golden.sort)}, and the recipe now sorts by {now}.")
    elif golden.sort and shape.order != golden.order:
        found.append("The recipe now ranks values in another order than this golden.")
    return found


@contextmanager
def while_draft(golden: Golden) -> Iterator[None]:
    with transaction.atomic():
        if not Golden.objects.select_for_update().filter(id=golden.id, digest="").first():
            raise BadInput(f"{golden} is approved, so it never changes. Revise it to make a new version.")
        yield


def _content(fields: Fields, dataset: Dataset) -> Fields:
    return {name: value for name, value in fields.items() if name != dataset.id_column}
