from typing import Any

from django import forms
from django.contrib.auth.models import User

from runs.forms.launch import LaunchForm
from runs.forms.projects import SeveralFiles
from runs.models import ModelAlias
from runs.models.access import visible_projects
from runs.strategies.channel.evidence_files import evidence_from
from runs.strategies.channel.plan import MAX_EVIDENCE, ChannelSpec, Limits

EVIDENCE_KINDS = {"note": "A note", "issue": "An issue", "pull_request": "A pull request", "diff": "A diff"}
OPTIONS = (*Limits.model_fields, "model", "lead_model")


class ChannelForm(LaunchForm):
    kind = "channel"
    needs = "It needs a task and a project."

    task = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "placeholder": "Why do retries sometimes charge a customer twice?"}),
        help_text="The channel's first message. You can steer the swarm while it works.",
    )
    project = forms.ChoiceField(required=False)
    uploads = forms.Field(
        label="Attach files", required=False, widget=SeveralFiles, help_text="Text, diffs, PDF or Word."
    )
    pasted = forms.CharField(label="Or paste an item", required=False, widget=forms.Textarea({"rows": 4}))
    pasted_kind = forms.ChoiceField(label="What you pasted is", required=False, choices=EVIDENCE_KINDS)
    # A browser cannot be told to choose files again, so "Run again" carries the earlier items here.
    earlier = forms.JSONField(required=False, widget=forms.HiddenInput)
    keep_earlier = forms.BooleanField(label="Attach the earlier run's evidence", required=False, initial=True)
    max_agents = forms.IntegerField(label="Agents", required=False, min_value=1)
    max_turns = forms.IntegerField(label="Turns", required=False, min_value=1)
    max_worker_turns = forms.IntegerField(label="Turns for each worker", required=False, min_value=1)
    max_minutes = forms.FloatField(label="Minutes", required=False, min_value=0)
    lead_model = forms.ChoiceField(label="Lead's model", required=False, initial="smart")
    model = forms.ChoiceField(label="Workers' model", required=False, initial="cheap")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.projects = list(visible_projects(user).order_by("name").values_list("name", flat=True))
        aliases = [(alias.name, f"{alias.name} ({alias.model_id})") for alias in ModelAlias.objects.all()]
        choices = {"project": [(name, name) for name in self.projects], "model": aliases, "lead_model": aliases}
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        for name in Limits.model_fields:
            self.fields[name].widget.attrs["placeholder"] = ChannelSpec.model_fields[name].default
        self.fields["max_agents"].help_text = "The lead included."
        self.max_evidence = MAX_EVIDENCE

    @property
    def has_earlier(self) -> bool:
        return self["earlier"].value() not in ("null", "[]", "", None)

    def spec_fields(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if not (given["task"] and given["project"]):
            return None
        options = {name: given[name] for name in OPTIONS if given[name] not in (None, "")}
        return {"task": _typed(given["task"]), "project": given["project"], "evidence": self._evidence(), **options}

    def _evidence(self) -> list[Any]:
        given = self.cleaned_data
        items = list(given["earlier"]) if given["keep_earlier"] and isinstance(given["earlier"], list) else []
        items += [evidence_from(file.name, file) for file in (given["uploads"] or [])[: MAX_EVIDENCE + 1]]
        if text := _typed(given["pasted"]):
            items.append({"kind": given["pasted_kind"] or "note", "title": text.partition("\n")[0][:80], "text": text})
        return items

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        return launch | {"earlier": launch.get("evidence")}


def _typed(text: str) -> str:
    return text.replace("\r\n", "\n")
