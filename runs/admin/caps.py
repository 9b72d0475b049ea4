from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin

from runs.models import CapChange, Caps
from runs.service.caps import change_caps


class Fixed(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Caps)
class CapsAdmin(Fixed):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:runs_caps_change", 1)

    def save_model(self, request: HttpRequest, obj: Caps, form: Any, change: bool) -> None:
        change_caps(cast(User, request.user), {name: form.cleaned_data[name] for name in form.changed_data})


@admin.register(CapChange)
class CapChangeAdmin(Fixed):
    list_display = ["changed_at", "user", "cap", "old_value", "new_value"]
    list_filter = ["cap"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
