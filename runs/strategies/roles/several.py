"""The output of several tasks that were launched together."""

from collections.abc import Sequence
from typing import Any

from runs.engine.children import ChildRun
from runs.models import Run
from runs.strategies.roles.plan import RolesPlan

JOINED = ("claims", "rejected_claims", "gaps", "contradictions")


def joined_reports(plan: RolesPlan, children: Sequence[ChildRun | Run]) -> dict[str, Any] | None:
    """The same fields as one report, and under `reports` each task's own run."""
    outputs = [child.output for child in children if child.output]
    if not outputs:
        return None
    reports = [
        {"task": study.task, "run_id": child.id, "status": child.status, "partial": child.partial}
        for study, child in zip(plan.studies, children, strict=True)
    ]
    sections = [
        f"# {' '.join(study.task.split())}\n\n{child.output['answer'] if child.output else child.reason}"
        for study, child in zip(plan.studies, children, strict=True)
    ]
    return {
        "answer": "\n\n".join(sections),
        **{name: [entry for output in outputs for entry in output[name]] for name in JOINED},
        "files": list(dict.fromkeys(path for output in outputs for path in output["files"])),
        "reports": reports,
    }
