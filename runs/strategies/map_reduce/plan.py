"""What a user asks of a map, and what a launch freezes of it."""

from functools import cached_property
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from pydantic import BaseModel, Discriminator, Field, Tag

from runs.llm.prices import Model
from runs.llm.prompt import Prompt, WarmUp, prompt_text
from runs.models import Item
from runs.models.fields import to_json
from runs.sources.datasets import as_text
from runs.strategies.map_reduce.examples import Example
from runs.strategies.map_reduce.recipe import Recipe, Reduce
from runs.strategies.swarm import LaunchSpec

WORKER_PROMPT = prompt_text(__file__, "worker")
LABELS_PROMPT = prompt_text(__file__, "labels")
EXAMPLES_PROMPT = prompt_text(__file__, "examples")

NameOrRecipe = Annotated[
    Annotated[str, Tag("name")] | Annotated[Recipe, Tag("object")],
    Discriminator(lambda value: "name" if isinstance(value, str) else "object"),
]


class MapSpec(LaunchSpec):
    kind: Literal["map"] = "map"
    dataset: str
    recipe: NameOrRecipe
    columns: list[str] = Field([], description="What a worker sees, in place of the recipe's own `columns`.")
    paging: bool = True
    reuse: bool = Field(True, description="Take the answer of an earlier run for each item that has not changed.")
    batch: bool = Field(False, description="No hurry: half price through the Message Batches API, in up to a day.")


class PlainPrice(BaseModel):
    """What an item should cost in a plain map, which is what an item kept local saves."""

    fixed: int = 0
    per_kilobyte: int = 0

    def of(self, size: int) -> int:
        return self.fixed + self.per_kilobyte * size // 1000


class MapPlan(BaseModel):
    dataset: str
    total: int
    page_size: int
    recipe_name: str
    recipe: Recipe
    # As the dataset spells them, which may differ from the recipe in case.
    columns: list[str]
    reduce: Reduce
    model: Model | None
    one_at_a_time: bool = False  # A sequential pass: each item starts when the one before it has ended.

    example_count: int = 0
    shown_examples: list[Example] = []
    digest: str = ""
    reuse: bool = False
    sample: int = 0  # How many items the model labels before a cascade's classifier is trained.
    warm_up: bool = False
    list_model: Model | None = None  # `model` at full price.
    plain_price: PlainPrice = PlainPrice()

    @property
    def pages(self) -> int:
        return -(-self.total // self.page_size)

    @cached_property
    def system(self) -> str:
        recipe = self.recipe
        parts = [recipe.instructions.strip()]
        meanings = [
            f"{name} = {value}: {text}" for name, values in recipe.labels.items() for value, text in values.items()
        ]
        if meanings:
            parts.append(LABELS_PROMPT.format(labels="\n".join(meanings)))
        if self.shown_examples:
            rows = (
                to_json({"item": self.item_text(each.inputs), "answer": each.fields}) for each in self.shown_examples
            )
            parts.append(EXAMPLES_PROMPT.format(examples="\n".join(rows)))
        return WORKER_PROMPT.format(instructions="\n\n".join(parts), keys=", ".join(recipe.field_names))

    @cached_property
    def prompt(self) -> Prompt:
        assert self.model
        return Prompt(self.model, self.system, self.recipe.max_tokens, self.recipe.answer_schema)

    @cached_property
    def warm_up_prompt(self) -> Prompt:
        return WarmUp(self.prompt.model, self.system, 1, self.recipe.answer_schema)

    @cached_property
    def reduced_columns(self) -> set[str]:
        """The item's columns that reduce reads. A field hides a column of its name, even in an answer that omits it."""
        named = {key.removeprefix("-") for key in self.reduce.sort + self.reduce.buckets}
        return named.difference(self.recipe.field_names)

    def for_reduce(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: fields[name] for name in self.reduced_columns & fields.keys()}

    def items(self) -> QuerySet[Item]:
        return Item.objects.filter(dataset_id=self.dataset)

    def item_text(self, fields: dict[str, Any]) -> str:
        """All that a worker sees. A model is told which column is which."""
        if self.model and len(self.columns) > 1:
            values = ((column, _cell_text(fields.get(column))) for column in self.columns)
            return "\n".join(f"{column}: {value}" for column, value in values if value.strip())
        return self.bare_text(fields)

    def bare_text(self, fields: dict[str, Any]) -> str:
        """Without the columns' names, which a rule must not match and which would make all items look alike."""
        return "\n".join(_cell_text(fields.get(column)) for column in self.columns)

    def bare_texts(self) -> dict[int, str]:
        rows = self.items().values_list("position", "fields")
        return {position: self.bare_text(fields) for position, fields in rows.iterator()}


def _cell_text(value: Any) -> str:
    """A workbook and a CSV of one table differ in the line ends inside their cells, and must give one answer."""
    return as_text(value).replace("\r\n", "\n")
