"""The two launches of a suite. Like any launch form, each shows its price as it is filled in."""

import re
from itertools import product
from typing import Any

from django import forms

from evals.models import Suite
from evals.specs import MAX_REPEATS
from runs.forms.launch import LaunchForm
from runs.models import SavedRecipe


class SuiteLaunchForm(LaunchForm):
    def __init__(self, suite: Suite, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.suite = suite


class EvaluateForm(SuiteLaunchForm):
    kind = "eval"

    repeats = forms.IntegerField(required=False, min_value=1, max_value=MAX_REPEATS)
    models = forms.CharField(
        label="Other models", required=False, help_text="Aliases or model ids, with commas between."
    )
    prompts = forms.CharField(
        label="Other instructions",
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Put a line of --- between them. Each is tried with each model.",
    )
    recipes = forms.MultipleChoiceField(label="Other recipes", required=False, widget=forms.CheckboxSelectMultiple)
    single = forms.BooleanField(label="Also run the single-agent form", required=False)
    afresh = forms.BooleanField(
        label="Leave the baseline out", required=False, help_text="To make a new one after the items have changed."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["repeats"].widget.attrs["placeholder"] = self.suite.repeats
        others = SavedRecipe.objects.exclude(name=self.suite.recipe_name)
        self.fields["recipes"].choices = others.values_list("name", "name")  # type: ignore[attr-defined]

    def spec_fields(self) -> dict[str, Any]:
        data = self.cleaned_data
        models = [None, *filter(None, map(str.strip, data["models"].split(",", 20)))]
        prompts = [None, *filter(None, map(str.strip, re.split(r"(?m)^---+\r?$", data["prompts"], maxsplit=20)))]
        variants: list[dict[str, Any]] = [
            {"model": model, "instructions": text} for text, model in product(prompts, models)
        ]
        variants += [{"recipe": name} for name in data["recipes"]] + [{"single": True}] * data["single"]
        options = {"repeats": data["repeats"], "variants": variants, "use_baseline": not data["afresh"]}
        return {"suite": self.suite.id} | options


class SequentialForm(SuiteLaunchForm):
    kind = "golden"

    model = forms.CharField(initial="smart", help_text="An alias or a model id.")
    instructions = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 6}), help_text="If empty, the recipe's own."
    )

    def spec_fields(self) -> dict[str, Any]:
        data = self.cleaned_data
        return {"suite": self.suite.id, "model": data["model"], "instructions": data["instructions"] or None}
