from typing import Any

from django import forms

from runs.forms.launch import LaunchForm
from runs.llm.provider import configured_provider
from runs.models import Dataset, SavedRecipe
from runs.models.access import visible_datasets
from runs.service.uploads import import_files, import_lines
from runs.strategies.map_reduce.shipped import EXAMPLE_RECIPE

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 6
RECENT_DATASETS = 30
SAME_RECIPE = "(same)"


class MapForm(LaunchForm):
    kind = "map"

    upload = forms.FileField(label="Upload a file", required=False, help_text="CSV or JSON Lines.")
    dataset = forms.ChoiceField(label="Or use an earlier one", required=False)
    lines = forms.CharField(
        label="Or paste items, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )
    recipe = forms.ChoiceField()
    earlier_recipe = forms.JSONField(required=False, widget=forms.HiddenInput)
    paging = forms.BooleanField(label="Split a long list into pages", required=False, initial=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.source: Dataset | None = None
        self.preview: list[list[Any]] = []
        self._draft: Dataset | None = None
        self._offer_datasets()
        recipes = [
            (recipe.name, f"{recipe.name}: {recipe.description}".rstrip(": ")) for recipe in SavedRecipe.objects.all()
        ]
        if self["earlier_recipe"].value() not in (None, "", "null"):
            recipes.insert(0, (SAME_RECIPE, "The earlier run's own recipe"))
        self.fields["recipe"].choices = recipes  # type: ignore[attr-defined]
        self.fields["recipe"].initial = "triage" if configured_provider() else EXAMPLE_RECIPE
        self.fields["paging"].help_text = f"A parent has at most {self.caps.max_children} workers."

    def spec_fields(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        if data["upload"]:
            self.source = import_files(self.user, self.files.getlist("upload"))
            # A file field cannot be filled in again, so the page comes back with the stored dataset chosen.
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["dataset"] = self.source.id
            self._offer_datasets()
        elif data["dataset"]:
            self.source = visible_datasets(self.user).get(id=data["dataset"])
        elif data["lines"]:
            self.source = import_lines(self.user, data["lines"])
            self._draft = self.source
        else:
            return None
        items = self.source.items.all()[:PREVIEW_ROWS]
        self.preview = [[item.item_id, *map(item.fields.get, self.preview_columns)] for item in items]
        recipe = data["earlier_recipe"] if data["recipe"] == SAME_RECIPE else data["recipe"]
        return {"dataset": self.source.id, "recipe": recipe, "paging": data["paging"]}

    def forget_drafts(self) -> None:
        if self._draft:
            self._draft.delete()

    @property
    def preview_columns(self) -> list[str]:
        assert self.source
        return [column for column in self.source.columns if column != self.source.id_column][:PREVIEW_COLUMNS]

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        if isinstance(launch["recipe"], str):
            return launch
        return launch | {"recipe": SAME_RECIPE, "earlier_recipe": launch["recipe"]}

    def _offer_datasets(self) -> None:
        datasets = visible_datasets(self.user)
        chosen = self.data.get("dataset") or self.initial.get("dataset") or ""
        offered = {dataset.id: str(dataset) for dataset in [*datasets[:RECENT_DATASETS], *datasets.filter(id=chosen)]}
        self.fields["dataset"].choices = [("", "None"), *offered.items()]  # type: ignore[attr-defined]
