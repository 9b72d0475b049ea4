"""A draft golden from a table of labels."""

from collections import Counter
from collections.abc import Iterator

from django.contrib.auth.models import User

from evals.access import follow_sources, require_curator
from evals.models import Golden, Label, Suite
from evals.scoring.report import Fields, Try
from evals.service.slices import items_of
from evals.store.goldens import draft_for, open_golden, store_labels
from runs.models import Dataset
from runs.refusal import BadInput
from runs.sources.datasets import find_column, sources_of
from runs.sources.field_values import FieldReader, read_fields

COLUMNS_NAMED = 20


def import_labels(user: User, suite: Suite, table: Dataset, is_scratch: bool = False) -> Golden:
    """`table` has the items' ids, and a column for each field to compare. An empty cell is no label."""
    require_curator(user, suite)
    draft = draft_for(suite, f"Imported from {table.name}")
    names = draft.answer_schema["properties"]
    columns = {name: column for name in names if (column := find_column(name, table.columns))}
    if not columns:
        raise BadInput(f"{table.name} has no column named after a field. The fields are: {', '.join(names)}.")
    if not table.id_column and table.count != suite.dataset.count:
        raise BadInput(f"{table.name} has no id column, and not one row for each of the suite's items.")
    readers = {name: FieldReader(draft.answer_schema, name) for name in columns}
    labels: dict[str, Fields | None] = dict.fromkeys(suite.dataset.items.values_list("item_id", flat=True))
    strangers = 0
    for item_id, row in items_of(table):
        if item_id in labels:
            given = {name: row.get(column) for name, column in columns.items()}
            labels[item_id] = read_fields(readers, given, f"{table.name}, item “{item_id}”") or None
        else:
            strangers += 1
    if not any(labels.values()):
        raise BadInput(f"{table.name} labels none of the suite's items, whose ids look like “{next(iter(labels))}”.")
    draft.compared = [name for name in columns if any(name in (fields or ()) for fields in labels.values())]
    golden = open_golden(draft)
    follow_sources(suite, () if is_scratch else sources_of(table))
    store_labels(golden, ((item_id, Try("", fields)) for item_id, fields in labels.items()), Label.Origin.IMPORTED)
    used = {table.id_column, *columns.values(), *suite.dataset.columns}
    golden.notes = list(_notes(labels, readers, strangers, [name for name in table.columns if name not in used]))
    golden.save(update_fields=["notes"])
    return golden


def _notes(
    labels: dict[str, Fields | None], readers: dict[str, FieldReader], strangers: int, unused: list[str]
) -> Iterator[str]:
    if strangers:
        yield f"{strangers:,} of the file's rows name no item of this suite, and were left out."
    values = (pair for fields in labels.values() for pair in (fields or {}).items())
    for name, count in Counter(name for name, value in values if readers[name].problems(value)).items():
        yield f"{count:,} of the labels for “{name}” are values that the schema forbids, so no answer can match them."
    if unused:
        yield f"These columns name no field, so they are not compared: {', '.join(unused[:COLUMNS_NAMED])}."
