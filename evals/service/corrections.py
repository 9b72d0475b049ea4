"""Corrections made on a run's results, kept as tests in a draft of the recipe's golden."""

from itertools import chain

from django.contrib.auth.models import User

from evals.access import may_curate, visible_suites
from evals.models import Golden, Label, Suite
from evals.scoring.report import Try
from evals.service import goldens
from evals.service.slices import copy_items, items_of
from evals.service.suites import save_suite, spec_of
from evals.specs import SuiteSpec
from evals.store.goldens import draft_for, open_golden, store_labels
from runs.models import Dataset, JobSource, Restriction
from runs.models.fields import new_id
from runs.models.people import source_key
from runs.service.corrections import Case
from runs.sources.datasets import content_key, find_column, sources_of


def keep_as_test(user: User, case: Case) -> list[str]:
    """The item joins the recipe's suite, which is made if there is none. An approved golden is left as it is."""
    fitting = (
        suite for suite in _suites(user, case) if all(find_column(c, suite.dataset.columns) for c in case.columns)
    )
    suite = next(fitting, None) or _new_suite(user, case)
    draft = _draft(user, suite)
    for item_id in _matching(suite.dataset, case) or [_add_item(user, suite, draft, case)]:
        known = {name: value for name, value in case.values.items() if name in draft.schema["properties"]}
        goldens.correct(user, draft, item_id, known)
    return [suite.name]


def forget_test(user: User, case: Case) -> list[str]:
    """Scoring also leaves out any item that is among the examples, so older goldens need no change."""
    touched = []
    for suite in _suites(user, case):
        latest = suite.goldens.first()
        if latest and latest.labels.filter(item_id__in=_matching(latest.dataset, case)).exclude(fields=None).exists():
            draft = _draft(user, suite)
            draft.labels.filter(item_id__in=_matching(draft.dataset, case)).update(fields=None)
            touched.append(suite.name)
    return touched


def _suites(user: User, case: Case) -> list[Suite]:
    """A suite file is its own truth, and the next load would undo any change."""
    suites = visible_suites(user).filter(recipe_name=case.recipe_name, from_file=False).order_by("created_at")
    return [suite for suite in suites.select_related("dataset") if may_curate(user, suite)]


def _matching(dataset: Dataset, case: Case) -> list[str]:
    key = content_key(case.item.fields, case.columns)
    return [item_id for item_id, fields in items_of(dataset) if content_key(fields, case.columns) == key]


def _new_suite(user: User, case: Case) -> Suite:
    source, name = case.item.dataset, f"{case.recipe_name}: corrections"
    dataset = copy_items(user, name, [(case.item.item_id, case.item.fields)], sources_of(source), source.id_column)
    spec = {"columns": case.run.launch["columns"]} if (case.run.launch or {}).get("columns") else {}
    return save_suite(user, SuiteSpec(name=name, dataset=dataset.id, recipe=case.recipe_name, spec=spec))


def _draft(user: User, suite: Suite) -> Golden:
    if (latest := suite.goldens.first()) is None:
        draft = open_golden(draft_for(suite, "Corrections of runs"))
        unlabelled = [(item_id, Try("", None)) for item_id in suite.dataset.items.values_list("item_id", flat=True)]
        store_labels(draft, unlabelled, Label.Origin.IMPORTED)
        return draft
    return latest if not latest.digest and latest.dataset_id == suite.dataset_id else goldens.revise(user, latest)


def _add_item(user: User, suite: Suite, draft: Golden, case: Case) -> str:
    """A dataset never changes, so the suite and its draft move on to a longer copy."""
    old, source, item_id = suite.dataset, case.item.dataset, case.item.item_id
    if old.items.filter(item_id=item_id).exists():
        item_id = f"{item_id[:280]}-{new_id()[:5]}"
    fields = {
        column: value
        for name, value in case.item.fields.items()
        if name != source.id_column and (column := find_column(name, old.columns))
    }
    name = f"Items of suite {suite.id}"
    is_spare = old.name == name and not _is_used_elsewhere(old, suite, draft)
    sources = [key for key in sources_of(old) if not (is_spare and key == source_key(old))] + sources_of(source)
    longer = copy_items(user, name, chain(items_of(old), [(item_id, fields)]), sources, old.id_column)
    save_suite(user, spec_of(suite).model_copy(update={"dataset": longer.id}), suite)
    draft.dataset, draft.items_digest = longer, suite.items_digest
    draft.save(update_fields=["dataset", "items_digest"])
    Label.objects.create(golden=draft, item_id=item_id, origin=Label.Origin.CORRECTED, place=longer.count)
    if is_spare:
        suite.sources.filter(source=source_key(old)).delete()
        old.delete()
    return item_id


def _is_used_elsewhere(dataset: Dataset, suite: Suite, draft: Golden) -> bool:
    key = source_key(dataset)
    holders = (
        dataset.suites.exclude(id=suite.id),
        dataset.goldens.exclude(id=draft.id),
        JobSource.objects.filter(source=key),
        Restriction.objects.filter(source=key),
    )
    return any(rows.exists() for rows in holders)
