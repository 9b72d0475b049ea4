"""What people write: a suite, and the launches that evaluate it or make its golden."""

from typing import Annotated, Any, Literal

from django.utils.text import Truncator
from pydantic import Field, StringConstraints

from runs.engine.children import storable
from runs.money import Dollars
from runs.strategies.swarm import LaunchSpec, Strict

MAX_VARIANTS = 12
MAX_REPEATS = 10
Text = Annotated[str, StringConstraints(max_length=300, pattern=r"^[^\x00]*$")]
Name = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Settings(Strict):
    top: int = Field(10, ge=1, le=10_000, description="N. For questions, how many files may come before a right one.")
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    min_top_overlap: float | None = Field(None, ge=0, le=1, description="Default: 0.2 below the baseline's.")
    max_cost_usd: Dollars | None = Field(None, description="The most that one pass may cost.")


class SuiteSpec(Settings):
    name: Name
    dataset: Text = Field(description="The items, or one question in each row.")
    size: int | None = Field(None, ge=1, description="Take a random slice of this many items.")
    recipe: Text | dict[str, Any] | None = Field(None, description='Short for a spec of kind "map" with this recipe.')
    spec: dict[str, Any] | None = Field(None, description="A launch spec, without its dataset, question or task.")


class Variant(Strict):
    """A change to the suite's swarm for one evaluation."""

    label: Text = ""
    model: Text | None = None
    instructions: str | None = None
    recipe: Text | dict[str, Any] | None = None
    single: bool = Field(False, description="For questions: the swarm's single-agent form.")

    @property
    def title(self) -> str:
        recipe = "another recipe" if isinstance(self.recipe, dict) else self.recipe
        prompt = self.instructions and f"“{Truncator(' '.join(storable(self.instructions).split())).chars(41)}”"
        return (
            self.label[:100]
            or ", ".join(filter(None, [recipe, self.model, prompt, "single agent" * self.single]))[:100]
        )


class EvalOptions(Strict):
    cap_usd: Dollars | None = None
    repeats: int | None = Field(None, ge=1, le=MAX_REPEATS, description="Default: the suite's.")
    variants: list[Variant] = Field([Variant()], min_length=1, max_length=MAX_VARIANTS)
    finished: Text | None = Field(None, description="Score this evaluation or map run, instead of running anything.")
    against: Text | None = Field(None, description="An evaluation to judge against, instead of the baseline.")
    use_baseline: bool = True


class EvalSpec(LaunchSpec, EvalOptions):
    kind: Literal["eval"] = "eval"
    suite: Text


class GoldenSpec(LaunchSpec):
    kind: Literal["golden"] = "golden"
    suite: Text
    model: Text = "smart"
    instructions: str | None = Field(None, description="For a map. Default: the recipe's.")
