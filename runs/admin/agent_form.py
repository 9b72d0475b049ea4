"""An agent's spec as a form. Only its two schemas are typed as JSON."""

from typing import Any

from django import forms

from runs.admin.json_editing import IndentedJSON
from runs.agents.project_tools import TOOL_NAMES
from runs.models import SavedAgent, SavedSkill
from runs.refusal import Refusal, parse
from runs.strategies.planner.library import check_agent
from runs.strategies.planner.spec import AgentSpec, Subagents

NEW_AGENT: dict[str, Any] = {
    "system_prompt": "",
    "input_schema": {"type": "object", "required": ["prompt"], "properties": {"prompt": {"type": "string"}}},
    "output_schema": {"type": "object", "required": ["answer"], "properties": {"answer": {"type": "string"}}},
}


def _ticks(label: str, help_text: str) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, help_text=help_text, required=False, widget=widget)


class AgentForm(forms.ModelForm):
    description = forms.CharField(required=False, help_text="Shown on the launch form, and to agents that call it.")
    system_prompt = forms.CharField(
        widget=forms.Textarea({"rows": 8}), help_text="Runs that have been launched keep the spec they started with."
    )
    model = forms.CharField(help_text="An alias or a model id.")
    max_turns = forms.IntegerField()
    max_tokens = forms.IntegerField(help_text="In one reply.")
    tools = _ticks("Project tools", "If none is ticked, all of them.")
    skills = _ticks("Skills", "Add more under Skills.")
    allowed = _ticks("May call", "Each must take one text, “prompt”, as its input.")
    depth = forms.IntegerField(help_text="1 permits children, 2 grandchildren.")
    fan_out = forms.IntegerField(label="Children at once", help_text="Further calls wait their turn.")
    input_schema = IndentedJSON(rows=14, required=False, help_text="The launch form is made from it.")
    output_schema = IndentedJSON(rows=14, required=False, help_text="An answer that does not fit it is sent back.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        spec = self.instance.body if self.instance.pk else NEW_AGENT
        self.initial.update(AgentSpec.model_construct(**spec))
        self.initial.update(Subagents.model_construct(**spec.get("subagents") or {}))
        # A spec that came from a file may hold whole skills. They are ticked by name too.
        self.listed = {skill["name"] if isinstance(skill, dict) else skill: skill for skill in spec.get("skills", ())}
        self.initial["skills"] = list(self.listed)
        choices = {
            "tools": TOOL_NAMES,
            "skills": sorted({*SavedSkill.objects.values_list("name", flat=True), *self.listed}),
            "allowed": SavedAgent.objects.values_list("name", flat=True),
        }
        for field, names in choices.items():
            self.fields[field].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        typed = self.cleaned_data
        body = {name: typed[name] for name in AgentSpec.model_fields if typed.get(name) not in (None, "", [])}
        body["system_prompt"] = typed["system_prompt"].replace("\r\n", "\n")
        body["skills"] = [self.listed.get(name, name) for name in typed["skills"]]
        if typed["allowed"]:
            body["subagents"] = {name: typed[name] for name in Subagents.model_fields}
        try:
            check_agent(self.instance.name or typed["name"], parse(AgentSpec, body))
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        self.instance.body = body
