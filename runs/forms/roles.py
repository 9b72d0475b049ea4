from typing import Any

from django import forms

from runs.forms.launch import LaunchForm
from runs.models import SwarmRole
from runs.models.access import visible_projects
from runs.models.role import Stage
from runs.strategies.roles.depth import size_for

LINE_UPS = {"": "A swarm, sized by depth", "size": "A size of my choice", "roles": "Roles of my choice"}
LINE_UPS["single_agent"] = "A single agent"
DEPTHS = {"": "Estimate it from the task"} | {str(depth): f"{depth}: {size_for(depth)} roles" for depth in range(1, 11)}


class RolesForm(LaunchForm):
    kind = "roles"
    needs = "It needs a task, and a size or some roles if the line-up asks for them."

    task = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 4, "placeholder": "Should we move our queue from Redis to SQS?"})
    )
    project = forms.ChoiceField(required=False, help_text="Claims about it need citations, which are checked.")
    web = forms.BooleanField(label="Search the web", required=False)
    line_up = forms.ChoiceField(label="Line-up", choices=LINE_UPS, required=False)
    depth = forms.TypedChoiceField(choices=DEPTHS, coerce=int, empty_value=None, required=False)
    size = forms.IntegerField(min_value=1, initial=5, required=False, help_text="The synthesizer counts as one.")
    roles = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, required=False, help_text="The synthesizer always comes last."
    )
    tasks = forms.CharField(
        label="More tasks, one on each line",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Each gets its own swarm and report, under the one cap.",
    )
    roles_at_once = forms.IntegerField(min_value=1, initial=4, required=False)
    tasks_at_once = forms.IntegerField(min_value=1, initial=2, required=False)
    learn = forms.BooleanField(label="Recall lessons, and learn new ones", initial=True, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        projects = visible_projects(self.user).values_list("name", "name")
        self.fields["project"].choices = [("", "None"), *projects]  # type: ignore[attr-defined]
        roles = SwarmRole.objects.exclude(stage=Stage.SYNTHESIS)
        self.fields["roles"].choices = [(role.name, str(role)) for role in roles]  # type: ignore[attr-defined]
        if not self.caps.allow_web:
            self.fields["web"].widget.attrs["disabled"] = True
            self.fields["web"].help_text = "Off until an admin allows it under Caps, since its cost cannot be bounded."

    def spec_fields(self) -> dict[str, Any] | None:
        data: dict[str, Any] = {**self.cleaned_data, "single_agent": True}
        tasks = [line for line in data["tasks"].splitlines() if line.strip()]
        choice = data["line_up"] or "depth"
        if not (data["task"] or tasks) or (data["line_up"] and not data[choice]):
            return None
        given = {
            name: data[name] for name in ("task", "project", choice, "roles_at_once", "tasks_at_once") if data[name]
        }
        return given | {"tasks": tasks, "web": data["web"], "learn": data["learn"]}

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        line_up = next((name for name in ("single_agent", "roles", "size") if launch.get(name)), "")
        tasks = "\n".join(" ".join(task.split()) for task in launch.get("tasks", ()))
        return launch | {"line_up": line_up, "tasks": tasks}
