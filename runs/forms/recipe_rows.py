"""The repeated rows of the recipe form. A row left blank is ignored."""

from collections.abc import Iterator
from typing import Any

from django import forms

from runs.forms.answer_fields import KEPT, KINDS, AnswerField

MAX_ROWS = 200


class Optional(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False


class FieldRow(Optional):
    name = forms.CharField(label="Field name", max_length=80)
    kind = forms.ChoiceField(choices=KINDS)
    meaning = forms.CharField(label="What it means")
    choices = forms.CharField(
        label="Values, one on each line, with what each means",
        widget=forms.Textarea({"rows": 3, "placeholder": "billing: money is wrong\nsupport: a question"}),
    )
    minimum = forms.FloatField(label="Least")
    maximum = forms.FloatField(label="Most")
    optional = forms.BooleanField(label="May be left out")
    chart = forms.BooleanField(label="Chart it")
    original = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self["kind"].value() == KEPT:
            self.fields["kind"].choices = {KEPT: "As its JSON schema says", **KINDS}  # type: ignore[attr-defined]


class RuleRow(Optional):
    match = forms.CharField(
        label="If the item contains", strip=False, widget=forms.TextInput({"placeholder": "anything"})
    )

    def __init__(self, *args: Any, answers: dict[int, AnswerField], **kwargs: Any) -> None:
        """`answers` is by the number of the field's row, so that a rule keeps its value when a field is renamed."""
        super().__init__(*args, **kwargs)
        self.answers = answers
        for number, answer in answers.items():
            widget = forms.TextInput({"list": f"options-{number}", "autocomplete": "off"})
            self.fields[f"set{number}"] = forms.CharField(label=f"Set {answer.name} to", required=False, widget=widget)

    def values(self) -> Iterator[forms.BoundField]:
        return (self[f"set{number}"] for number in self.answers)


class SortRow(Optional):
    key = forms.CharField(label="Rank by", widget=forms.TextInput({"list": "sort-keys", "autocomplete": "off"}))
    direction = forms.ChoiceField(choices={"-": "Highest first", "": "Lowest first"})


def _rows(row: type[forms.Form], **options: Any) -> Any:
    return forms.formset_factory(row, extra=0, min_num=1, max_num=MAX_ROWS, absolute_max=MAX_ROWS, **options)


FieldRows = _rows(FieldRow, can_delete=True)
RuleRows = _rows(RuleRow, can_delete=True, can_order=True)
SortRows = _rows(SortRow)
