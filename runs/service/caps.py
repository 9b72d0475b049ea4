"""Changing the caps, on the record."""

from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from runs.engine.switch import wake_paused_jobs
from runs.models import Budget, CapAlert, CapChange, Caps
from runs.models.access import require_admin
from runs.models.alert import threshold
from runs.models.budget import DAY, USER_MONTH, current_budgets
from runs.money import plain
from runs.refusal import BadInput
from runs.tasks import changing_runs


def change_caps(user: User, values: dict[str, Any], reason: str = "") -> Caps:
    require_admin(user)
    with changing_runs() as tx:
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
            CapChange(user=user, cap=name, old_value=_shown(old, name), new_value=_shown(caps, name), reason=reason)
            for name in values
            if getattr(old, name) != getattr(caps, name)
        )
        # Running jobs read these rows at every hold, so a lower cap binds them at once.
        for prefix in (DAY, USER_MONTH):
            Budget.objects.filter(id__startswith=prefix).update(cap=caps.for_budget(prefix))
        for budget in current_budgets(tx.today):
            if percent := threshold(budget.spent, budget.cap):
                CapAlert.raise_once(budget.id, budget.cap, budget.spent, percent)
        if old.paused and not caps.paused:
            wake_paused_jobs(tx)
    return caps


def is_raised(caps: Caps, name: str, new: Any) -> bool:
    """Whether the new value allows something that the present one does not."""
    old = getattr(caps, name)
    if name == "allowed_models":
        return bool(old) and not (new and set(new) <= set(old))
    return name != "paused" and new > old


def _shown(caps: Caps, name: str) -> str:
    value = getattr(caps, name)
    if isinstance(value, list):
        return ", ".join(value) or "any"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain(value) if isinstance(value, Decimal) else str(value)
