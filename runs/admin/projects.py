from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from runs.models import Project
from runs.service.upkeep.deletion import dependants


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):
    """Adding goes through the Projects page, which reads the source before it accepts it."""

    list_display = ["name", "kind", "source", "owner", "checked_at"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    fields = ["name", "owner", "source", "checked_at", "problem"]
    readonly_fields = ["source", "checked_at", "problem"]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("add_project")

    def view_on_site(self, project: Project) -> str:
        return reverse("project", args=[project.id])

    def save_model(self, request: HttpRequest, project: Project, form: forms.ModelForm, change: bool) -> None:
        project.save(update_fields=["name", "owner"])

    def get_deleted_objects(self, projects: Any, request: HttpRequest) -> tuple[list, dict, set, list]:
        """Django would load and list every stored file."""
        lost = [f"{project} and its snapshots" for project in projects]
        users = [f"The {row._meta.verbose_name} “{row}”" for project in projects for row in dependants(project)]
        return lost, {"projects": len(projects)}, set(), users
