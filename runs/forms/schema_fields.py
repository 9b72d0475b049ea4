"""A form field for a property of a JSON schema. The schema itself does the validating."""

from typing import Any

from django import forms

from runs.templatetags.figures import cell

ONE_LINE = 200


class Lines(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def field_for(name: str, schema: Any, required: bool) -> forms.Field:
    schema = schema if isinstance(schema, dict) else {}
    label = schema.get("title") or name.replace("_", " ").capitalize()
    described = schema.get("description", "")
    options = {
        "label": label if required else f"{label} (optional)",
        "help_text": described,
        "initial": schema.get("default"),
        "required": False,
    }
    match schema:
        case {"enum": values}:
            return _one_of(values, options)
        case {"type": "boolean"}:
            return forms.BooleanField(**options) if required else _one_of([True, False], options)
        case {"type": "integer"}:
            return forms.IntegerField(**options)
        case {"type": "number"}:
            return forms.FloatField(**options)
        case {"type": "string"}:
            short = "format" in schema or schema.get("maxLength", ONE_LINE + 1) <= ONE_LINE
            return forms.CharField(widget=forms.TextInput if short else forms.Textarea({"rows": 3}), **options)
        case {"type": "array", "items": {"type": "string"}}:
            options["help_text"] = f"{described} One on each line.".strip()
            return Lines(widget=forms.Textarea({"rows": 3}), **options)
    options["help_text"] = f"{described} As JSON.".strip()
    return forms.JSONField(widget=forms.Textarea({"rows": 4}), **options)


def _one_of(values: list[Any], options: dict[str, Any]) -> forms.Field:
    by_text = {str(value): value for value in values}
    choices = [("", "Choose"), *((text, cell(value)) for text, value in by_text.items())]
    return forms.TypedChoiceField(choices=choices, coerce=by_text.get, empty_value=None, **options)
