from decimal import Decimal
from typing import Any

from django import forms

from runs.money import plain


class TrimmedDecimals(forms.ModelForm):
    """Shows 5 where the database has 5.000000."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, value in self.initial.items():
            if isinstance(value, Decimal):
                self.initial[name] = plain(value)
                self.fields[name].widget.attrs["step"] = "any"
