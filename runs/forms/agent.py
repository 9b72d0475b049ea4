from typing import Any

from django import forms

from runs.forms.launch import LaunchForm
from runs.forms.schema_fields import field_for
from runs.models import SavedAgent
from runs.models.access import visible_projects
from runs.refusal import Refusal, parse
from runs.strategies.planner.library import find_agent
from runs.strategies.planner.spec import AgentSpec

PREFIX = "input."
WHOLE_INPUT = "input"


class AgentForm(LaunchForm):
    """Its fields are those of the chosen agent's input schema."""

    kind = "agent"

    agent = forms.CharField(widget=forms.HiddenInput, initial="planner", required=False)
    unsaved_agent = forms.JSONField(widget=forms.HiddenInput, required=False)
    project = forms.ChoiceField(required=False, help_text="Gives the agents read-only tools over it.")
    single_agent = forms.BooleanField(label="Work alone, without subagents", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.agents = SavedAgent.objects.values_list("name", flat=True)
        names = visible_projects(self.user).values_list("name", "name")
        self.fields["project"].choices = [("", "None"), *names]  # type: ignore[attr-defined]
        self.chosen: AgentSpec | None = None
        self.problem = ""
        try:
            unsaved = self.initial.get("unsaved_agent") or forms.JSONField().to_python(self.data.get("unsaved_agent"))
            self.chosen = parse(AgentSpec, unsaved) if unsaved else find_agent(self["agent"].value() or "")
        except (Refusal, forms.ValidationError) as error:
            self.problem = str(error)
        schema = self.chosen.input_schema if self.chosen else {}
        self._required = schema.get("required", [])
        for name, part in schema.get("properties", {}).items():
            self.fields[PREFIX + name] = field_for(name, part, name in self._required)
        if self.chosen and not schema.get("properties"):
            self.fields[WHOLE_INPUT] = field_for("input", {}, required=True)

    @property
    def input_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(WHOLE_INPUT)]

    def spec_fields(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        typed = {name.removeprefix(PREFIX): value for name, value in data.items() if name.startswith(PREFIX)}
        given = {name: value for name, value in typed.items() if value not in (None, "", [])}
        given |= {name: [] for name in self._required if typed.get(name) == []}
        empty = [f"“{self[PREFIX + name].label}”" for name in self._required if name in typed and name not in given]
        if self.chosen is None or empty:
            self.needs = self.problem or f"Fill in {', '.join(empty)}."
            return None
        return {
            "agent": data["unsaved_agent"] or data["agent"],
            "input": data.get(WHOLE_INPUT) or given,
            "project": data["project"] or None,
            "single_agent": data["single_agent"],
        }

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        fields = {PREFIX + name: value for name, value in launch.get("input", {}).items()}
        unsaved = {} if isinstance(launch["agent"], str) else {"agent": "", "unsaved_agent": launch["agent"]}
        return launch | fields | unsaved
