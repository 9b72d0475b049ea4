from typing import Any

from django import forms

from evals.models import Golden, Label
from runs.sources.datasets import as_text
from runs.sources.field_values import FieldReader
from runs.templatetags.figures import cell

HELP = {
    "files": "One path on each line. An answer is right if any of them is among its first N files.",
    "mentions": "One phrase on each line. An answer is right if it contains them all.",
}


class LabelForm(forms.Form):
    """One input for each compared field. The service reads and checks the values."""

    def __init__(self, golden: Golden, label: Label, data: Any) -> None:
        super().__init__(data, prefix="label")
        sorted_by = {key.removeprefix("-") for key in golden.sort}
        for name in golden.schema["properties"]:
            if name not in golden.compared and name not in sorted_by:
                continue
            value = (label.fields or {}).get(name)
            widget: forms.Widget = forms.TextInput()
            if choices := FieldReader(golden.schema, name).offered:
                widget = forms.Select(choices=[("", "No label"), *((as_text(one), cell(one)) for one in choices)])
            elif isinstance(value, list) or (golden.suite.kind != "map"):
                widget, value = forms.Textarea({"rows": 3}), "\n".join(map(as_text, value or []))
            help_text = HELP[name] if golden.suite.kind != "map" else ""
            self.fields[name] = forms.CharField(
                label=name, required=False, initial=as_text(value), widget=widget, help_text=help_text
            )

    def values(self) -> dict[str, Any]:
        """A box of lines is a list, even when its one line holds a comma."""
        boxes = {name for name, field in self.fields.items() if isinstance(field.widget, forms.Textarea)}
        return {
            name: ([line for line in text.splitlines() if line.strip()] or "") if name in boxes else text
            for name, text in self.cleaned_data.items()
            if name in self.changed_data
        }
