"""The columns and rows that every export format holds."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max
from django.db.models.functions import Length

from runs.models import Dataset
from runs.models.fields import to_json
from runs.service.result_table import ROWS_AT_ONCE, ResultTable
from runs.sources.columns import certain_id_column
from runs.sources.datasets import OnProgress, find_column
from runs.sources.item_files.rows import RESULT_COLUMNS, distinct

ABSENT: Any = object()  # A column that this item never had, unlike one that holds null.


class Sheet:
    def __init__(self, table: ResultTable, on_progress: OnProgress = None) -> None:
        self.table = table
        self.count = len(table)
        self.on_progress = on_progress
        self.dataset = Dataset.objects.get(id=table.plan.dataset)
        self.own_columns = self.dataset.columns
        self.field_names = table.plan.recipe.field_names
        # The ids get a column of their own unless an import would find them again by name.
        self.adds_ids = not self.dataset.id_column or certain_id_column(self.own_columns) != self.dataset.id_column
        fields = (f"{name} (result)" if find_column(name, self.own_columns) else name for name in self.field_names)
        self.header = distinct([*self.own_columns, *fields, *RESULT_COLUMNS, *["item_id"] * self.adds_ids])

    def pages(self) -> Iterator[list[list[Any]]]:
        for start in range(0, self.count, ROWS_AT_ONCE):
            yield [
                [
                    *(row.item.get(column, ABSENT) for column in self.own_columns),
                    *map((row.fields or {}).get, self.field_names),
                    *(row.rank, row.status, row.reason, row.worker, ", ".join(row.corrected)),
                    *[row.item_id] * self.adds_ids,
                ]
                for row in self.table[start : start + ROWS_AT_ONCE]
            ]
            if self.on_progress:
                self.on_progress(min(start + ROWS_AT_ONCE, self.count))

    def longest_cells(self) -> list[int]:
        """For each column, a bound on its cells' length in UTF-16, which takes at most two units a character."""
        longest = self.table.run.results.aggregate(answer=Max(Length("fields")), reason=Max(Length("reason")))
        corrected = (len(to_json(correction.fields)) for correction in self.table.corrections.values())
        answer = 2 * max([longest["answer"] or 0, *corrected])
        own = [self.dataset.column_bytes[column][1] for column in self.own_columns]
        about = [2 * (longest["reason"] or 0) if name == "result_reason" else 1 for name in RESULT_COLUMNS]
        return [*own, *[answer] * len(self.field_names), *about, *[1] * self.adds_ids]
