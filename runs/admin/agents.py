from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from runs.admin.json_editing import IndentedJSON
from runs.agents.skills import read_skill
from runs.models import SavedAgent, SavedSkill
from runs.refusal import Refusal, parse
from runs.strategies.planner.library import callers_of, check_agent, users_of_skill
from runs.strategies.planner.spec import AgentSpec

NEW_AGENT = {
    "description": "",
    "model": "cheap",
    "max_turns": 6,
    "input_schema": {"type": "object", "required": ["prompt"], "properties": {"prompt": {"type": "string"}}},
    "output_schema": {"type": "object", "required": ["answer"], "properties": {"answer": {"type": "string"}}},
}
SPEC_HELP = (
    'It may also have "tools", "skills", "max_tokens" and "subagents": {"allowed": ["researcher"], "depth": 1, '
    '"fan_out": 2}. Runs that have been launched keep the spec they started with.'
)
NEW_SKILL = "---\nname: my-skill\ndescription: When an agent should load it.\n---\n\nThe instructions.\n"


class AgentForm(forms.ModelForm):
    """The prompt has a field of its own, since prose is hard to edit inside JSON."""

    system_prompt = forms.CharField(widget=forms.Textarea({"rows": 8}))
    body = IndentedJSON(label="Rest of the spec", initial=NEW_AGENT, required=False, help_text=SPEC_HELP)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            rest = dict(self.instance.body)
            self.initial.update(system_prompt=rest.pop("system_prompt"), body=rest)

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        rest = self.cleaned_data["body"] or {}
        if not isinstance(rest, dict) or "system_prompt" in rest:
            raise forms.ValidationError({"body": "Give a JSON object, and put its system_prompt in the field above."})
        body = {"system_prompt": self.cleaned_data["system_prompt"].replace("\r\n", "\n"), **rest}
        try:
            check_agent(self.instance.name or self.cleaned_data["name"], parse(AgentSpec, body))
        except Refusal as refusal:
            raise forms.ValidationError({"body": refusal.detail}) from None
        self.cleaned_data["body"] = body


class SkillForm(forms.ModelForm):
    text = forms.CharField(label="SKILL.md", initial=NEW_SKILL, widget=forms.Textarea({"rows": 24, "class": "code"}))

    def clean_text(self) -> str:
        try:
            skill = read_skill(self.cleaned_data["text"])
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        if skill.name != self.instance.name:
            if SavedSkill.objects.filter(name=skill.name).exists():
                raise forms.ValidationError(f"There is already a skill named “{skill.name}”.")
            if agents := users_of_skill(self.instance.name):
                raise forms.ValidationError(f"The agent “{agents[0]}” lists this skill, so it must keep its name.")
        self.instance.name, self.instance.description = skill.name, skill.description
        return self.cleaned_data["text"]


@admin.register(SavedAgent)
class AgentAdmin(admin.ModelAdmin):
    form = AgentForm
    fields = ["name", "system_prompt", "body"]
    list_display = ["name", "description"]
    search_fields = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []  # Other agents call it by this name.

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and callers_of(obj.name))


@admin.register(SavedSkill)
class SkillAdmin(admin.ModelAdmin):
    form = SkillForm
    list_display = ["name", "description"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and users_of_skill(obj.name))
