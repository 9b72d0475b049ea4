from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from runs.admin.trimmed import TrimmedDecimals
from runs.models import CapChange, Caps
from runs.service.caps import change_caps, is_raised

RECENT_CHANGES = 10
MONEY = ["job_usd", "day_usd", "user_month_usd"]
SIZE = ["max_children", "max_concurrent_calls", "max_depth", "max_items"]


class Fixed(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Names(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").replace(",", " ").split()


class CapsForm(TrimmedDecimals):
    allowed_models = Names(required=False, help_text=Caps._meta.get_field("allowed_models").help_text)
    reason = forms.CharField(
        required=False,
        max_length=500,
        help_text="Needed when you raise a cap. It is kept in the history with your name.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A page that was opened earlier must not undo a pause or a lower cap, so only what was edited on it counts.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        return {
            name: value for name, value in self.cleaned_data.items() if name in self.changed_data and name != "reason"
        }

    def clean(self) -> None:
        caps = Caps.current()
        raised = [str(self[name].label).lower() for name, new in self.changes().items() if is_raised(caps, name, new)]
        if raised and self.cleaned_data.get("reason") == "":
            self.add_error("reason", f"Say why you are raising: {', '.join(raised)}.")


@admin.register(Caps)
class CapsAdmin(Fixed):
    form = CapsForm
    readonly_fields = ["recent_changes"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        placed = {"id", "paused", *MONEY, *SIZE}
        return [
            (None, {"fields": ["paused"]}),
            ("Money", {"fields": [MONEY]}),
            ("Size", {"fields": [SIZE[:2], SIZE[2:]]}),
            ("Models", {"fields": [field.name for field in Caps._meta.fields if field.name not in placed]}),
            ("History", {"fields": ["reason", "recent_changes"]}),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:runs_caps_change", 1)

    def history_view(self, request: HttpRequest, *_: Any, **__: Any) -> HttpResponse:
        return redirect("admin:runs_capchange_changelist")

    def save_model(self, request: HttpRequest, obj: Caps, form: Any, change: bool) -> None:
        change_caps(cast(User, request.user), form.changes(), form.cleaned_data["reason"])

    def response_change(self, request: HttpRequest, obj: Caps) -> HttpResponse:
        self.message_user(request, "The caps were changed successfully.", "success")
        return redirect(request.path)

    def recent_changes(self, caps: Caps) -> str:
        changes = CapChange.objects.select_related("user")[:RECENT_CHANGES]
        return render_to_string("admin/recent_cap_changes.html", {"changes": changes})


class ByCap(admin.SimpleListFilter):
    title = parameter_name = "cap"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        changed = CapChange.objects.order_by("cap").values_list("cap", flat=True).distinct()
        return [(cap, CapChange(cap=cap).cap_name) for cap in changed]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(cap=self.value()) if self.value() else queryset


@admin.register(CapChange)
class CapChangeAdmin(Fixed):
    list_display = ["changed_at", "user", "cap_name", "old_value", "new_value", "reason"]
    list_filter = [ByCap]
    list_select_related = ["user"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
