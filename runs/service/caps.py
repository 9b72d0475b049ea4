"""Changing the caps, on the record."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from runs.models import Budget, CapChange, Caps
from runs.models.access import require_admin
from runs.models.budget import DAY, USER_MONTH
from runs.money import plain
from runs.refusal import BadInput
from runs.tasks import changing_runs


def change_caps(user: User, values: dict[str, Any]) -> Caps:
    require_admin(user)
    with changing_runs():
        old, caps = Caps.current(), Caps.current()
        for name, value in values.items():
            setattr(caps, name, value)
        try:
            caps.clean_fields()
        except ValidationError as error:
            raise BadInput(
                " ".join(f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
            ) from None
        caps.save()
        CapChange.objects.bulk_create(
            CapChange(user=user, cap=name, old_value=_shown(old, name), new_value=_shown(caps, name))
            for name in values
            if getattr(old, name) != getattr(caps, name)
        )
        # Running jobs read these rows at every hold, so a lower cap binds them at once.
        for prefix in (DAY, USER_MONTH):
            Budget.objects.filter(id__startswith=prefix).update(cap=caps.for_budget(prefix))
    return caps


def _shown(caps: Caps, name: str) -> str:
    value = getattr(caps, name)
    return plain(value) if name.endswith("_usd") else str(value)
