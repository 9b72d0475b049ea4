"""A recipe, to and from a form with no JSON in it."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from runs.forms.answer_fields import KEPT, AnswerField, typed
from runs.forms.recipe_rows import FieldRows, Optional, RuleRows, SortRows
from runs.models import ModelAlias
from runs.refusal import BadInput
from runs.sources.datasets import find_column
from runs.strategies.map_reduce.recipe import Recipe, Reduce

WORKERS = {
    "model": "A model reads every item",
    "cascade": "Cascade: a local classifier, then a model for the items it is unsure of",
    "local": "A local classifier alone (free; choices and yes/no only)",
    "rules": "Keyword rules (free)",
}
PLAIN_KEYS = ("description", "worker", "model", "instructions", "max_tokens", "precision")
DEFAULTS = {key: Recipe.model_fields[key].default for key in PLAIN_KEYS}


def _lines(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows})


class RecipeForm(Optional):
    name = forms.CharField(label="Recipe name", help_text="Letters, digits and hyphens, such as weekly-triage.")
    description = forms.CharField(max_length=200)
    worker = forms.ChoiceField(label="Who answers", choices=WORKERS)
    model = forms.ChoiceField()
    instructions = forms.CharField(widget=_lines(5), help_text="Tell the model what to do with one item.")
    precision = forms.FloatField(
        widget=forms.NumberInput({"step": "0.01"}), help_text="The share of locally kept items that must be right."
    )
    examples_file = forms.FileField(
        label="Upload examples", help_text="A table with the items' text and a column of right values for each field."
    )
    new_examples = forms.CharField(widget=forms.HiddenInput)
    forget_examples = forms.BooleanField(label="Remove the examples")
    top = forms.IntegerField(label="Items at the top", help_text="They are marked in the table.")
    columns = forms.CharField(
        label="Columns that a worker sees", widget=_lines(2), help_text="One on each line. A launch can choose others."
    )
    counted_columns = forms.CharField(label="Columns to chart", widget=_lines(2), help_text="One on each line.")
    max_tokens = forms.IntegerField(label="Longest answer, in tokens")

    def __init__(self, base: dict[str, Any], data: QueryDict | None = None, files: Any = None, name: str = "") -> None:
        """`base` is the recipe being changed or copied. What the form does not show is kept from it."""
        self.base = base
        self.earlier = {answer.name: answer for answer in AnswerField.all_in(base)}
        reduce = Reduce.model_validate(base.get("reduce") or {})
        initial = DEFAULTS | base | {"name": name, "top": reduce.top, "columns": "\n".join(base.get("columns", []))}
        initial["counted_columns"] = "\n".join(name for name in reduce.buckets if name not in self.earlier)
        data = _with_added_row(data)
        super().__init__(data, files, initial=initial)
        models = [*ModelAlias.objects.values_list("pk", flat=True), initial["model"]]
        self.fields["model"].choices = {model: model for model in models}  # type: ignore[attr-defined]

        def rows(formset: Any, prefix: str, initial: list[dict[str, Any]], **options: Any) -> Any:
            return formset(data, prefix=prefix, initial=initial if data is None else None, form_kwargs=options)

        self.field_rows = rows(FieldRows, "fields", list(self._initial_fields(reduce)) or [{"chart": True}])
        self.answers = dict(enumerate(self.earlier.values())) if data is None else dict(self._typed_fields())
        self.rule_rows = rows(RuleRows, "rules", list(self._initial_rules()), answers=self.answers)
        keys = [_for_the_form(key, self.earlier) for key in reduce.sort]
        self.sort_rows = rows(SortRows, "sort", keys or [{"direction": "-"}])

    def body(self) -> dict[str, Any]:
        if not all(part.is_valid() for part in (self, self.field_rows, self.rule_rows, self.sort_rows)):
            raise BadInput("Some entries need correcting. They are marked below.")
        data = self.cleaned_data
        body = self.base | {key: DEFAULTS[key] if data[key] in (None, "") else data[key] for key in PLAIN_KEYS}
        body["instructions"] = body["instructions"].replace("\r\n", "\n")
        body |= {
            "columns": _names(data["columns"]),
            "schema": self._schema(),
            "labels": {answer.name: answer.labels for answer in self.answers.values() if answer.labels},
            "rules": self._rules() if body["worker"] == "rules" else self.base.get("rules", []),
            "examples": None if data["forget_examples"] else data["new_examples"] or self.base.get("examples"),
            "reduce": self._reduce(),
        }
        return {key: value for key, value in body.items() if value not in (None, "", [], {})}

    def _initial_fields(self, reduce: Reduce) -> Iterator[dict[str, Any]]:
        required = self.base.get("schema", {}).get("required", [])
        for name, answer in self.earlier.items():
            yield answer.description() | {
                "original": name,
                "optional": name not in required,
                "chart": name in reduce.buckets,
            }

    def _initial_rules(self) -> Iterator[dict[str, Any]]:
        for rule in self.base.get("rules", []):
            values = {f"set{number}": typed(rule["set"].get(answer.name)) for number, answer in self.answers.items()}
            yield {"match": rule.get("match"), **values}

    def _typed_fields(self) -> Iterator[tuple[int, AnswerField]]:
        for number, row in enumerate(self.field_rows):
            data = row.cleaned_data if row.is_valid() else {}
            if not data.get("name") or data["DELETE"]:
                continue
            if data["kind"] == KEPT and (kept := self.earlier.get(data["original"])):
                yield number, AnswerField(data["name"], kept.schema, kept.labels)
            else:
                parts = ("name", "kind", "meaning", "choices", "minimum", "maximum")
                yield number, AnswerField.described(*(data[part] for part in parts))

    def _ticked(self, box: str) -> list[str]:
        return [answer.name for number, answer in self.answers.items() if self.field_rows[number].cleaned_data[box]]

    def _schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        for answer in self.answers.values():
            if answer.name in properties:
                raise BadInput(f"Two fields are named “{answer.name}”.")
            if answer.schema.get("enum") == []:
                raise BadInput(f"“{answer.name}” is a choice, so it needs values to choose from.")
            if answer.schema.get("minimum", float("-inf")) > answer.schema.get("maximum", float("inf")):
                raise BadInput(f"The least value of “{answer.name}” is above the most.")
            properties[answer.name] = answer.schema
        if not properties:
            raise BadInput("Name at least one field for the workers to fill in.")
        required = [name for name in properties if name not in self._ticked("optional")]
        return self.base.get("schema", {}) | {"type": "object", "required": required, "properties": properties}

    def _rules(self) -> list[dict[str, Any]]:
        rules = []
        for row in self.rule_rows.ordered_forms:
            texts = {number: row.cleaned_data[f"set{number}"] for number in self.answers}
            match = row.cleaned_data["match"] if row.cleaned_data["match"].strip() else None
            if not match and not any(texts.values()):
                continue
            values = {
                answer.name: answer.read(texts[number]) for number, answer in self.answers.items() if texts[number]
            }
            for answer in self.answers.values():
                if answer.name not in values and answer.name not in self._ticked("optional"):
                    raise BadInput(f"The rule for “{match or 'anything'}” must set “{answer.name}”.")
            rules.append({"match": match, "set": values} if match else {"set": values})
        # A rule for anything would hide those added after it.
        return sorted(rules, key=lambda rule: "match" not in rule)

    def _reduce(self) -> dict[str, Any]:
        renamed = {self.field_rows[number].cleaned_data["original"]: each.name for number, each in self.answers.items()}
        answers = {answer.name: answer for answer in self.answers.values()}
        earlier_order = Reduce.model_validate(self.base.get("reduce") or {}).order
        sort, order = [], {}
        for row in (row.cleaned_data for row in self.sort_rows if row.cleaned_data.get("key")):
            name = renamed.get(row["key"], row["key"])
            answer = answers.get(find_column(name, answers) or "")
            sort.append("-" * (bool(row["direction"]) != bool(answer and answer.lists_highest_first)) + name)
            if values := answer.listed_words if answer else earlier_order.get(name):
                order[name] = values
        return {
            "sort": sort,
            **({"order": order} if order else {}),
            "buckets": self._ticked("chart") + _names(self.cleaned_data["counted_columns"]),
            "top": Reduce().top if self.cleaned_data["top"] is None else self.cleaned_data["top"],
        }


def _for_the_form(key: str, answers: dict[str, AnswerField]) -> dict[str, str]:
    """To reduce, the first value in `order` is the lowest. To someone who fills in a form, it comes first."""
    name = key.removeprefix("-")
    answer = answers.get(find_column(name, answers) or "")
    return {"key": name, "direction": "-" * (key.startswith("-") != bool(answer and answer.lists_highest_first))}


def _names(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _with_added_row(data: QueryDict | None) -> QueryDict | None:
    if data is None:
        return None
    data = data.copy()
    total = f"{data.get('add')}-TOTAL_FORMS"
    if (count := data.get(total, "")).isdecimal() and len(count) < 4:
        data[total] = str(int(count) + 1)
    return data
