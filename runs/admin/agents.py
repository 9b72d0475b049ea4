from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from runs.admin.agent_form import AgentForm
from runs.agents.skills import read_skill
from runs.models import SavedAgent, SavedSkill
from runs.refusal import Refusal
from runs.strategies.planner.library import callers_of, users_of_skill

NEW_SKILL = "---\nname: my-skill\ndescription: When an agent should load it.\n---\n\nThe instructions.\n"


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
    fieldsets = [
        (None, {"fields": ["name", "description", "system_prompt", ("model", "max_turns", "max_tokens")]}),
        ("What it may use", {"fields": [("tools", "skills")]}),
        ("Subagents", {"fields": ["allowed", ("depth", "fan_out")]}),
        ("Input and output, as JSON Schema", {"fields": [("input_schema", "output_schema")]}),
    ]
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
