"""The preview of a launch's items, where the user may change the id column and the text columns."""

import zlib
from dataclasses import dataclass
from typing import Any

from runs.models import Dataset
from runs.sources.datasets import find_column, text_columns

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 5


@dataclass
class ColumnChoice:
    dataset: Dataset
    recipe_columns: list[str]
    chosen: list[str]

    @classmethod
    def proposed(
        cls, dataset: Dataset, recipe_columns: list[str], earlier: dict[str, Any], last_time: Any
    ) -> "ColumnChoice":
        """`earlier` is the launch being run again. `last_time` is what this recipe last read.

        Keeping to their columns lets their answers be reused.
        """
        choice = cls(dataset, recipe_columns, [])
        choice.chosen = choice._found(earlier.get("columns")) or choice._found(recipe_columns)
        if not choice.chosen and earlier and not recipe_columns:
            choice.chosen = choice.default
        choice.chosen = choice.chosen or choice._found(last_time) or text_columns(dataset)
        return choice

    @property
    def stamp(self) -> str:
        """Sent back with the user's choice, to tell whether it was made for these items and this recipe."""
        return f"{self.dataset.id} {zlib.crc32(repr(self.recipe_columns).encode())}"

    @property
    def default(self) -> list[str]:
        """What a launch reads when it names no columns."""
        if self.recipe_columns:
            return self._found(self.recipe_columns)
        return [column for column in self.dataset.columns if column != self.dataset.id_column] or self.dataset.columns

    def named(self, numbers: list[str]) -> list[str]:
        """The page sends a column's number, since a browser would change the line ends in its name."""
        columns = {str(number): column for number, column in enumerate(self.dataset.columns)}
        return [columns[number] for number in numbers if number in columns]

    def options(self) -> list[tuple[int, str]]:
        """The chosen first, in their order."""
        numbers = {column: number for number, column in enumerate(self.dataset.columns)}
        return [(numbers[column], column) for column in dict.fromkeys([*self.chosen, *numbers])]

    @property
    def shown(self) -> list[str]:
        return self.chosen[:PREVIEW_COLUMNS]

    def rows(self) -> list[list[Any]]:
        return [[item.item_id, *map(item.fields.get, self.shown)] for item in self.dataset.items.all()[:PREVIEW_ROWS]]

    def _found(self, names: Any) -> list[str]:
        found = [find_column(str(name), self.dataset.columns) for name in names] if isinstance(names, list) else []
        return [] if None in found else [column for column in found if column is not None]
