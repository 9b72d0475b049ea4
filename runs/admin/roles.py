from django import forms
from django.contrib import admin

from runs.models import SwarmRole
from runs.models.pricing import resolve_model
from runs.refusal import Refusal


class RoleForm(forms.ModelForm):
    def clean_model(self) -> str:
        """A mistyped model would refuse everyone's launches."""
        try:
            resolve_model(self.cleaned_data["model"])
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        return self.cleaned_data["model"]


@admin.register(SwarmRole)
class RoleAdmin(admin.ModelAdmin):
    form = RoleForm
    fields = [("name", "stage"), "brief", ("share", "rank"), ("model", "max_turns"), "prefers_web", "tailored"]
    list_display = ["name", "rank", "stage", "share", "model", "max_turns"]
