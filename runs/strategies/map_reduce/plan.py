"""What a user asks of a map, and what a launch freezes of it."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Discriminator, Field, Tag

from runs.llm.prices import Model
from runs.llm.prompt import Prompt, prompt_text
from runs.sources.datasets import as_text
from runs.strategies.map_reduce.recipe import Recipe, Reduce
from runs.strategies.swarm import LaunchSpec

WORKER_PROMPT = prompt_text(__file__, "worker")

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

    @property
    def pages(self) -> int:
        return -(-self.total // self.page_size)

    @cached_property
    def prompt(self) -> Prompt:
        assert self.model
        recipe = self.recipe
        system = WORKER_PROMPT.format(instructions=recipe.instructions.strip(), keys=", ".join(recipe.field_names))
        return Prompt(self.model, system, recipe.max_tokens, recipe.answer_schema)

    def item_text(self, fields: dict[str, Any]) -> str:
        """All that a worker sees. A model is told which column is which; a rule must not match a column's name."""
        values = {column: as_text(fields.get(column)) for column in self.columns}
        if self.model and len(values) > 1:
            return "\n".join(f"{column}: {value}" for column, value in values.items() if value.strip())
        return "\n".join(values.values())
