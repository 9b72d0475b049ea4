"""What a channel is launched with, and what the launch freezes."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from runs.engine.children import storable
from runs.llm.prices import Model
from runs.models import Caps
from runs.refusal import Refusal
from runs.strategies.swarm import LaunchSpec, Strict

MAX_EVIDENCE = 20
MAX_EVIDENCE_CHARACTERS = 200_000
MAX_MESSAGE_CHARACTERS = 8000
MAX_TURNS = 1000

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(storable)]
MessageText = Annotated[Text, Field(max_length=MAX_MESSAGE_CHARACTERS)]


class Evidence(Strict):
    id: str = Field("", pattern=r"^([A-Za-z0-9]([\w-]{0,38}[A-Za-z0-9])?)?$", description="Default: E1, E2, ...")
    kind: Literal["issue", "pull_request", "diff", "note"] = "note"
    title: str = Field("", max_length=200)
    text: str = Field(min_length=1, max_length=MAX_EVIDENCE_CHARACTERS)


class Limits(Strict):
    max_agents: int = Field(5, ge=1, description="The lead included.")
    max_turns: int = Field(40, ge=1, le=MAX_TURNS, description="Of all agents together.")
    max_worker_turns: int = Field(12, ge=1, le=MAX_TURNS, description="For each worker.")
    max_minutes: float = Field(30, gt=0, le=24 * 60, description="From the start, and again from each resume.")

    def check_fan_out(self, caps: Caps) -> None:
        if self.max_agents > caps.max_children:
            raise Refusal(
                "fan_out_cap",
                f"{self.max_agents:,} agents are more than the {caps.max_children} that a swarm may have. "
                "Lower max_agents, or ask an admin to raise max_children.",
            )


class ChannelSpec(Limits, LaunchSpec):
    kind: Literal["channel"] = "channel"
    task: Annotated[Text, Field(max_length=20_000)]
    project: str
    evidence: list[Evidence] = Field([], max_length=MAX_EVIDENCE)
    model: str = Field("cheap", description="The workers' model.")
    lead_model: str = "smart"

    @model_validator(mode="after")
    def evidence_ids_differ(self) -> Self:
        ids = [item.id for item in self.numbered_evidence]
        if repeated := next((name for name in ids if ids.count(name) > 1), None):
            raise ValueError(f"Two items of evidence have the id “{repeated}”")
        return self

    @property
    def numbered_evidence(self) -> list[Evidence]:
        return [item.model_copy(update={"id": item.id or f"E{n}"}) for n, item in enumerate(self.evidence, 1)]


class ChannelPlan(BaseModel):
    task: str
    project_id: str
    project_name: str
    limits: Limits
    evidence: list[Evidence]
    lead_model: Model
    worker_model: Model


class TurnSpec(BaseModel):
    number: int
    handle: str
    snapshot_id: str
