"""Editing a JSON document in the admin, checked by the same model as the API."""

import json
from typing import Any

from django import forms


class IndentedJSON(forms.JSONField):
    def __init__(self, rows: int = 28, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "code", "spellcheck": "false"})
        super().__init__(widget=widget, **options)

    def prepare_value(self, value: Any) -> str:
        # Text that did not parse comes back as it was typed.
        return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False) if value else ""
