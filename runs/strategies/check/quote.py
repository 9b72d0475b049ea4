from typing import Literal

from django.contrib.auth.models import User
from pydantic import BaseModel, Field

from runs.agents import web
from runs.llm.prices import Model
from runs.models import Caps
from runs.refusal import BadInput, Refusal
from runs.strategies.check.features import FEATURES, QUESTION_BYTES, SHORT_REPLY
from runs.strategies.swarm import LaunchSpec, Line, Proposal, usable_model


class CheckSpec(LaunchSpec):
    kind: Literal["check"] = "check"
    features: list[str] = Field([], max_length=20, description="Default: every one that the caps allow.")
    models: list[str] = Field(["cheap", "smart"], min_length=1, max_length=10)


class Probe(BaseModel):
    feature: str
    model: Model

    @property
    def label(self) -> str:
        return f"{FEATURES[self.feature].title} · {self.model.id}"


class CheckPlan(BaseModel):
    probes: list[Probe]


def quote(spec: CheckSpec, user: User, caps: Caps) -> Proposal:
    if unknown := sorted(set(spec.features) - FEATURES.keys()):
        raise BadInput(f"There is no feature “{unknown[0]}”. The features are: {', '.join(FEATURES)}.")
    if "web" in spec.features and not caps.allow_web:
        raise Refusal("web_off", "The web is off. An admin can allow it under Caps.")
    models = list({model.id: model for model in map(usable_model, spec.models)}.values())
    probes = [
        Probe(feature=name, model=model.in_batches() if name == "batch" else model)
        for name, feature in FEATURES.items()
        if name in spec.features or (not spec.features and (name != "web" or caps.allow_web))
        for model in (models if feature.each_model else models[:1])
    ]
    calls = [
        FEATURES[probe.feature].prompt(probe.model) for probe in probes for _ in range(FEATURES[probe.feature].calls)
    ]
    expected = sum(call.expected(QUESTION_BYTES, SHORT_REPLY) for call in calls)
    expected += sum(web.typical_cost(call) for call in calls if call.allowance)
    holds = [call.hold(QUESTION_BYTES + call.output_bound) for call in calls]
    return Proposal(
        label="Connection check",
        plan=CheckPlan(probes=probes),
        lines=[Line("call", len(calls), expected, sum(holds))],
        first_hold=max(holds),
        children=len(probes),
    )
