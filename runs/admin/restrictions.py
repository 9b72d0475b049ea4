from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest

from runs.models import Restriction
from runs.models.people import source_key


def unrestricted_sources() -> list[tuple[str, str]]:
    taken = set(Restriction.objects.values_list("source", flat=True))
    return [
        # Each week's export may have the same name, so a dataset is told apart by its id.
        (source_key(source), f"{kind} {source}"[:200] + (f", id {source.pk}" if kind == "Dataset" else ""))
        for kind in ("Project", "Dataset")
        for source in apps.get_model("runs", kind).objects.all()
        if source_key(source) not in taken
    ]


class NewRestriction(forms.ModelForm):
    source = forms.ChoiceField(
        label="Project or dataset",
        choices=lambda: [("", "Choose one"), *unrestricted_sources()],
    )

    def save(self, commit: bool = True) -> Restriction:
        self.instance.name = dict(unrestricted_sources())[self.cleaned_data["source"]]
        return super().save(commit)


@admin.register(Restriction)
class RestrictionAdmin(admin.ModelAdmin):
    list_display = ["name", "open_to"]
    search_fields = ["name"]
    delete_confirmation_template = "admin/lift_restriction.html"

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("people")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name" if obj else "source", "people"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        kwargs |= {"form": forms.ModelForm if obj else NewRestriction}
        return super().get_form(request, obj, change, widgets={"people": forms.CheckboxSelectMultiple}, **kwargs)

    def get_deleted_objects(self, restrictions: Any, request: HttpRequest) -> tuple[list, dict, set, list]:
        lost = [f"The restriction on “{one}”. Everyone can then see it, and what came of it." for one in restrictions]
        return lost, {"restrictions": len(lost)}, set(), []

    def open_to(self, restriction: Restriction) -> str:
        return ", ".join(["Admins", *(person.username for person in restriction.people.all())])
