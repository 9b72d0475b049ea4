from functools import cached_property
from typing import Any

from django import forms

from runs.forms.column_choice import ColumnChoice
from runs.forms.launch import LaunchForm
from runs.forms.widgets import SeveralFiles
from runs.llm.provider import configured_provider
from runs.models import Dataset, Run, SavedRecipe
from runs.models.access import visible_datasets, visible_projects, visible_runs
from runs.refusal import BadInput, parse
from runs.service.result_table import ResultTable
from runs.service.trials import TRIAL_ITEMS, try_on_a_few
from runs.service.uploads import import_files, import_lines, import_project, with_id_column
from runs.sources.datasets import NUMBERED, BadIds
from runs.sources.item_files import SUFFIXES
from runs.strategies.map_reduce.plan import MapSpec
from runs.strategies.map_reduce.quote import find_recipe
from runs.strategies.map_reduce.recipe import Recipe
from runs.strategies.map_reduce.shipped import EXAMPLE_RECIPE

RECENT_DATASETS = 30
RECENT_LAUNCHES = 20
SAME_RECIPE = "(same)"


class MapForm(LaunchForm):
    kind = "map"
    needs = "Give it items first: upload a file, choose an earlier one, or paste some lines."

    upload = forms.Field(
        label="Upload a file",
        required=False,
        widget=SeveralFiles({"accept": ",".join(SUFFIXES)}),
        help_text="CSV, Excel or JSON; or several PDF, Word or text files, or a zip of them. Up to 250 MB.",
    )
    dataset = forms.ChoiceField(label="Or use an earlier one", required=False)
    lines = forms.CharField(
        label="Or paste items, one on each line", required=False, widget=forms.Textarea({"rows": 2})
    )
    project = forms.ChoiceField(required=False)
    unit = forms.ChoiceField(
        label="One item for each", choices={"files": "File", "functions": "Python function"}, required=False
    )
    glob = forms.CharField(label="Only paths like", required=False, widget=forms.TextInput({"placeholder": "src/**"}))
    recipe = forms.ChoiceField()
    earlier = forms.JSONField(required=False, widget=forms.HiddenInput)
    batch = forms.BooleanField(
        label="No hurry", required=False, help_text="Model calls cost half, and the results can take up to a day."
    )
    reuse = forms.BooleanField(
        label="Reuse earlier answers",
        required=False,
        initial=True,
        help_text="An item costs nothing if it and the recipe have not changed.",
    )
    paging = forms.BooleanField(label="Split a long list into pages", required=False, initial=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.data: Any = self.data.copy()
        self.choice: ColumnChoice | None = None
        self.draft: Dataset | None = None
        self._offer_datasets()
        self._offer("project", [(project.id, project.name) for project in visible_projects(self.user)])
        recipes = [
            (recipe.name, f"{recipe.name}: {recipe.description}".rstrip(": ")) for recipe in SavedRecipe.objects.all()
        ]
        if SAME_RECIPE in (self.data.get("recipe"), self.initial.get("recipe")):
            recipes.insert(0, (SAME_RECIPE, "The earlier run's own recipe"))
        self._offer("recipe", recipes)
        self.fields["recipe"].initial = self._usual_recipe()
        self.fields["paging"].help_text = f"A parent has at most {self.caps.max_children} workers."

    def spec_fields(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        earlier = data["earlier"] if isinstance(data["earlier"], dict) else {}
        recipe = earlier.get("recipe") if data["recipe"] == SAME_RECIPE else data["recipe"]
        recipe_columns = find_recipe(recipe if isinstance(recipe, str) else parse(Recipe, recipe)).columns
        dataset, bad_ids = self._items()
        if dataset is None:
            return None
        last_time = next((launch for launch in self._recent_launches if launch.get("recipe") == recipe), {})
        choice = self.choice = ColumnChoice.proposed(dataset, recipe_columns, earlier, last_time.get("columns"))
        self._choose(dataset)
        if bad_ids:
            raise bad_ids
        if self.data.get("columns_stamp") == choice.stamp:
            self._apply_choice(choice)
        fields = {name: data[name] for name in ("paging", "reuse", "batch")}
        fields |= {"dataset": choice.dataset.id, "recipe": recipe}
        fields |= {} if choice.chosen == choice.default else {"columns": choice.chosen}
        if "try" in self.data:
            spec = parse(MapSpec, fields | {"cap_usd": data["cap_usd"]})
            key = data["launch_key"] and f"{data['launch_key']} trial"
            self.data["trial"] = try_on_a_few(self.user, spec, choice.dataset, key).id
        return fields

    @cached_property
    def trial(self) -> Run | None:
        run_id = self.data.get("trial", "")
        return visible_runs(self.user).filter(id=run_id, kind="map").first() if run_id.isalnum() else None

    def trial_results(self) -> dict[str, Any]:
        assert self.trial
        table = ResultTable(self.trial)
        names = table.plan.recipe.field_names
        rows = [
            (row, table.plan.bare_text(row.item), list(map((row.fields or {}).get, names)))
            for row in table[:TRIAL_ITEMS]
        ]
        return {"names": names, "rows": rows}

    def forget_drafts(self) -> None:
        if self.draft:
            self.draft.delete()

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        recipe = launch["recipe"] if isinstance(launch["recipe"], str) else SAME_RECIPE
        return launch | {"recipe": recipe, "earlier": launch}

    @cached_property
    def _recent_launches(self) -> list[dict[str, Any]]:
        maps = Run.objects.filter(parent_run=None, owner=self.user, kind="map").order_by("-created_at")
        return [launch for launch in maps.values_list("launch", flat=True)[:RECENT_LAUNCHES] if launch]

    def _usual_recipe(self) -> str:
        """Of the user's own recipes, the one last run: it is what can reuse last week's answers."""
        own = list(SavedRecipe.objects.filter(owner=self.user).values_list("name", flat=True))
        used = (launch["recipe"] for launch in self._recent_launches if launch.get("recipe") in own)
        return next(used, "triage" if configured_provider() else EXAMPLE_RECIPE)

    def _items(self) -> tuple[Dataset | None, BadInput | None]:
        """Items with bad ids are stored under numbers, so that the user can see them and choose another column."""
        data = self.cleaned_data
        if "from_project" in self.data:
            return import_project(self.user, data["project"], data["unit"] or "files", data["glob"]), None
        if data["upload"]:
            try:
                return import_files(self.user, data["upload"]), None
            except BadIds as fault:
                dataset = import_files(self.user, data["upload"], NUMBERED)
                dataset.notes.insert(0, f"The items are numbered. {fault.detail}")
                dataset.save()
                return dataset, BadInput("The file's own ids cannot be used. Check the preview before you launch.")
        if data["dataset"]:
            return visible_datasets(self.user).get(id=data["dataset"]), None
        if data["lines"]:
            self.draft = import_lines(self.user, data["lines"])
        return self.draft, None

    def _apply_choice(self, choice: ColumnChoice) -> None:
        choice.chosen = choice.named(self.data.getlist("columns"))
        id_column = next(iter(choice.named(self.data.getlist("id_column"))), NUMBERED)
        if id_column != choice.dataset.id_column:
            choice.dataset = with_id_column(self.user, choice.dataset, id_column)
            self._choose(choice.dataset)
        if not choice.chosen:
            raise BadInput("Tick at least one column for the workers to read.")

    def _choose(self, dataset: Dataset) -> None:
        """A file field cannot be filled in again, so the page comes back with the stored dataset chosen."""
        if dataset != self.draft and dataset.id != self.data.get("dataset"):
            self.data["dataset"] = dataset.id
            self._offer_datasets()

    def _offer_datasets(self) -> None:
        datasets = visible_datasets(self.user).only("name", "count")
        chosen = self.data.get("dataset") or self.initial.get("dataset") or ""
        offered = [*datasets.filter(listed=True)[:RECENT_DATASETS], *datasets.filter(id=chosen)]
        self._offer("dataset", [("", "None"), *{dataset.id: str(dataset) for dataset in offered}.items()])

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]
