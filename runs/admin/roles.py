from django.contrib import admin
from unfold.admin import ModelAdmin

from runs.models import SwarmRole


@admin.register(SwarmRole)
class RoleAdmin(ModelAdmin):
    list_display = ["name", "rank", "stage", "share", "model", "max_turns"]
