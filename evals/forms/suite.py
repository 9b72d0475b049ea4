from typing import Any

from django import forms
from django.contrib.auth.models import User

from evals.models import Suite
from evals.specs import MAX_REPEATS, SuiteSpec
from evals.subjects.questions import FORMS
from runs.models import Dataset, SavedAgent, SavedRecipe
from runs.models.access import visible_datasets, visible_projects
from runs.refusal import BadInput, parse
from runs.service.uploads import import_files, import_lines

RECENT_DATASETS = 30
UNCHANGED = "(same)"


class SuiteForm(forms.Form):
    name = forms.CharField(max_length=100)
    swarm = forms.ChoiceField(help_text="A saved recipe is read anew each time, so its edits are what gets evaluated.")
    project = forms.ChoiceField(required=False, help_text="For a swarm that answers questions.")
    model = forms.CharField(required=False, help_text="For questions: an alias, or “local” for research without a key.")

    upload = forms.FileField(
        label="Upload a file", required=False, help_text="A table of items, or of questions in a “question” column."
    )
    dataset = forms.ChoiceField(label="Or use an earlier one", required=False)
    lines = forms.CharField(
        label="Or paste items or questions, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )
    size = forms.IntegerField(
        label="Slice", required=False, min_value=1, help_text="A random sample of this many. If empty, all of them."
    )

    top = forms.IntegerField(
        label="Top N",
        initial=10,
        min_value=1,
        max_value=10_000,
        help_text="The top places, or first files, to compare.",
    )
    repeats = forms.IntegerField(
        initial=1, min_value=1, max_value=MAX_REPEATS, help_text="Three or more show the items that always fail."
    )
    min_top_overlap = forms.FloatField(
        label="Floor on top-N overlap",
        required=False,
        min_value=0,
        max_value=1,
        help_text="From 0 to 1. If empty, 0.2 below the baseline's.",
    )
    max_cost_usd = forms.DecimalField(
        label="Ceiling on cost, in dollars", required=False, min_value=0, help_text="For one pass. If empty, none."
    )

    def __init__(self, user: User, suite: Suite | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user, self.suite = user, suite
        datasets = visible_datasets(user).filter(listed=True)[:RECENT_DATASETS]
        offered = {dataset.id: str(dataset) for dataset in [*([suite.dataset] if suite else []), *datasets]}
        self._offer("dataset", [("", "None"), *offered.items()])
        self._offer("project", [("", "None"), *visible_projects(user).values_list("name", "name")])
        maps = [(f"map:{name}", f"Map-reduce: {name}") for name in SavedRecipe.objects.values_list("name", flat=True)]
        agents = [(f"agent:{agent.name}", f"Agent: {agent}") for agent in SavedAgent.objects.all()]
        questions = [("research:", "Research"), ("roles:", "Role swarm"), *agents]
        if suite:
            now = f"As it is: {suite.recipe_name or suite.spec.get('agent') or suite.kind}"
            self._offer("swarm", [(UNCHANGED, now), *(questions if suite.kind in FORMS else maps)])
        else:
            self._offer("swarm", [*maps, *questions])

    def spec(self) -> SuiteSpec:
        data = self.cleaned_data
        kind, _, name = data["swarm"].partition(":")
        spec = self.suite.spec if self.suite and (kind == UNCHANGED or kind == self.suite.kind) else {"kind": kind}
        if name:
            spec = spec | {"recipe" if kind == "map" else "agent": name}
        if spec["kind"] in FORMS:
            spec = spec | {"project": data["project"] or None, "model": data["model"] or None}
        settings = {key: data[key] for key in data.keys() & SuiteSpec.model_fields.keys()}
        return parse(SuiteSpec, settings | {"dataset": self._items().id, "spec": spec})

    def _items(self) -> Dataset:
        data = self.cleaned_data
        if data["upload"]:
            return import_files(self.user, self.files.getlist("upload"))
        if data["lines"]:
            return import_lines(self.user, data["lines"])
        if not data["dataset"]:
            raise BadInput("Upload the items, choose an earlier file, or paste them.")
        return Dataset.objects.get(id=data["dataset"])

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]
