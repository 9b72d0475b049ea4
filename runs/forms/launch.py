"""What every swarm's launch form has in common."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from runs.models import Caps
from runs.models.fields import new_id
from runs.money import plain
from runs.service.quotes import parse_spec
from runs.strategies.swarm import LaunchSpec


class LaunchForm(forms.Form):
    """A subclass sets `kind`, has the template `swarms/KIND/form.html`, and turns its fields into a spec."""

    kind: str
    needs = "Fill in the form first."  # Why `spec` is None.

    cap_usd = forms.DecimalField(label="Cap in dollars", required=False, min_value=0, max_digits=15, decimal_places=9)
    # The same page submitted twice is one launch.
    launch_key = forms.CharField(widget=forms.HiddenInput, initial=new_id, required=False, max_length=20)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        self.caps = Caps.current()
        self.fields["cap_usd"].widget.attrs.update(placeholder=plain(self.caps.job_usd), step="any")
        self.fields["cap_usd"].help_text = "The bill never passes it. The run stops there, and you can resume it."

    def spec(self) -> LaunchSpec | None:
        """None while something is still to be filled in. Call it on a valid form."""
        fields = self.spec_fields()
        return (
            None
            if fields is None
            else parse_spec({"kind": self.kind, "cap_usd": self.cleaned_data["cap_usd"], **fields})
        )

    def what_is_missing(self) -> str:
        wrong = [f"{field.label}: {' '.join(map(str, field.errors))}" for field in self if field.errors]
        return " ".join(wrong) or self.needs

    def spec_fields(self) -> dict[str, Any] | None:
        raise NotImplementedError

    def forget_drafts(self) -> None:
        """Removes whatever was stored only to work out a quote."""

    @classmethod
    def initial_from(cls, launch: dict[str, Any]) -> dict[str, Any]:
        """The fields for "Run again", from the spec that was launched."""
        return launch
