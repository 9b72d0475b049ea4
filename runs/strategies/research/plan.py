"""What a user asks of a research swarm, and what a launch freezes of it."""

from typing import Annotated, Any, Literal, Self

from django.utils.text import slugify
from pydantic import BaseModel, Field, StringConstraints, model_validator

from runs.llm.prices import Model
from runs.strategies.swarm import LaunchSpec, Strict

FEWEST_READERS, MOST_READERS, MOST_FOLLOW_UPS = 3, 5, 3
MOST_CLAIMS = 20
EXTRACTIVE = "local"

Question = Annotated[str, StringConstraints(strip_whitespace=True, max_length=50_000)]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]
Preset = Literal["learn", "trace"]
Part = Literal["all", "code", "tests", "docs", "commits", "issues"]


class Contract(Strict):
    """What a report must be. Code checks it."""

    max_words: int = Field(400, ge=50, le=2000)
    sections: list[Title] = Field(["Findings", "Caveats"], min_length=1, max_length=8)
    min_citations: int = Field(1, ge=0, le=MOST_CLAIMS)

    @property
    def titles(self) -> dict[str, str]:
        """Each section's title, by its key in a reply."""
        return {slugify(title) or f"section-{number}": title for number, title in enumerate(self.sections, 1)}

    @model_validator(mode="after")
    def _sections_differ(self) -> Self:
        if len(self.titles) < len(self.sections):
            raise ValueError("two sections have the same name")
        return self


class BriefSpec(Strict):
    """A plain string is a brief with the launch's own contract."""

    question: Annotated[Question, Field(min_length=1)]
    contract: Contract | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"question": value} if isinstance(value, str) else value


class ResearchSpec(LaunchSpec):
    kind: Literal["research"] = "research"
    project: str
    question: Question = ""
    briefs: list[BriefSpec] = []
    preset: Preset | None = None
    contract: Contract = Contract()
    model: str | None = None
    lead_model: str = "smart"
    judge: bool = False
    single_reader: bool = False

    @model_validator(mode="after")
    def _is_one_job(self) -> Self:
        if not self.question and self.preset != "learn":
            raise ValueError("a question is needed, except with the learn preset")
        if bool(self.briefs) + bool(self.preset) + self.single_reader > 1:
            raise ValueError("choose one of briefs, preset and single_reader")
        return self


class Brief(BaseModel):
    title: str
    question: str
    contract: Contract
    # For the extractive reader: what to search for if not the question, and where.
    query: str = ""
    part: Part = "all"


class ResearchPlan(BaseModel):
    project_id: str
    project_name: str
    question: str
    briefs: list[Brief]  # Empty if the question is still to be split.
    contract: Contract
    most_readers: int
    most_follow_ups: int
    reader: Model | None  # None is the extractive reader.
    lead: Model | None  # None if code lists the claims instead.
    judge: Model | None
    max_turns: int
    reserve: int = 0


class Assignment(BaseModel):
    """A reader's own spec."""

    research_id: str
    snapshot_id: str
    wave: int
    brief: Brief
