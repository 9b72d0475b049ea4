from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextareaWidget

from runs.admin.json_editing import IndentedJSON
from runs.agents.skills import read_skill
from runs.models import SavedAgent, SavedSkill
from runs.refusal import Refusal, parse
from runs.strategies.planner.library import callers_of, check_agent, users_of_skill
from runs.strategies.planner.spec import AgentSpec

NEW_SKILL = "---\nname: my-skill\ndescription: When an agent should load it.\n---\n\nThe instructions.\n"


class AgentForm(forms.ModelForm):
    body = IndentedJSON(label="Spec", help_text="Runs that have been launched keep the spec they started with.")

    def clean_body(self) -> Any:
        name = self.instance.name or self.cleaned_data.get("name", "")
        try:
            check_agent(name, parse(AgentSpec, self.cleaned_data["body"]))
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        return self.cleaned_data["body"]


class SkillForm(forms.ModelForm):
    text = forms.CharField(
        label="SKILL.md", initial=NEW_SKILL, widget=UnfoldAdminTextareaWidget({"rows": 24, "class": "font-mono"})
    )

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
class AgentAdmin(ModelAdmin):
    form = AgentForm
    list_display = ["name", "description"]
    search_fields = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []  # Other agents call it by this name.

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and callers_of(obj.name))


@admin.register(SavedSkill)
class SkillAdmin(ModelAdmin):
    form = SkillForm
    list_display = ["name", "description"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and users_of_skill(obj.name))
