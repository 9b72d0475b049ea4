from typing import Any

from django.http import HttpRequest

from runs.forms.agent import AgentForm
from runs.models import Run
from runs.models.run import subtree
from runs.service.progress import progress
from runs.views.swarms import SwarmPages, add_pages

SHOWN_SUBAGENTS = 40


def result(request: HttpRequest, run: Run) -> dict[str, Any]:
    below = Run.objects.filter(subtree(run.id)).exclude(id=run.id).order_by("created_at", "id")[:SHOWN_SUBAGENTS]
    return {
        "agent": run.spec["agent"],
        "input": run.spec["input"],
        "has_project": bool(run.spec["snapshot_id"] or (run.spec["team"] or {}).get("project_id")),
        "subagents": sorted(below, key=lambda child: [int(number) for number in child.label.split(":")]),
    }


add_pages("agent", SwarmPages(AgentForm, result, progress=lambda run: progress(run, "subagents")))
