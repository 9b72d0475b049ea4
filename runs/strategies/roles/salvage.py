"""What there is of a report when its run is stopped from outside."""

from typing import Any

from runs.engine import control
from runs.models import Run, Status
from runs.models.role import Stage
from runs.strategies.roles.bank import Bank
from runs.strategies.roles.dossier import Dossier, Part
from runs.strategies.roles.plan import RolesPlan
from runs.strategies.roles.report import write_report
from runs.strategies.roles.several import joined_reports


def salvage(run: Run) -> dict[str, Any] | None:
    plan = RolesPlan.model_validate(run.spec)
    children = run.children.order_by("position")
    if len(plan.studies) > 1:
        for stopped in children.exclude(status=Status.DONE).values_list("id", flat=True):
            control.salvage(stopped)
        return joined_reports(plan, list(children)) if children else None

    [study] = plan.studies
    latest = {child.role: child for child in children}
    dossier, writer = Dossier(), None
    for role in (role for role in study.roles if role.name in latest):
        if role.stage == Stage.SYNTHESIS:
            writer = Part(role, latest[role.name])
        else:
            dossier.add(role, latest[role.name])
    if run.resumes:
        # A synthesis or a dispute from before the resume may number the claims differently.
        writer = None
        for _, findings in dossier.reported:
            findings.disputes = []
    specs = [child.spec for child in latest.values()]
    lessons = list({lesson["id"]: lesson for spec in specs for lesson in spec["lessons"]}.values())
    report = write_report(study, dossier, writer, lessons, specs[0]["snapshot_id"]) if dossier.reported else None
    bank = Bank(run.id, plan.project_id, study.task)
    parts = [*dossier.parts, *([writer] if writer else [])]
    bank.store_patterns(bank.patterns([part for part in parts if part.run.started_at]))  # type: ignore[union-attr]
    return report.model_dump() if report else None
