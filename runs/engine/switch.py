"""The one switch that pauses all spending."""

from weakref import WeakKeyDictionary

from runs.engine import control
from runs.engine.outcomes import LeaseLost
from runs.engine.transaction import Transaction
from runs.models import Run, Status
from runs.models.run import root_of

PAUSED = "An admin has paused all spending. This job goes on by itself when they switch spending back on."
_is_paused: WeakKeyDictionary[Transaction, bool] = WeakKeyDictionary()


def pause_if_switched_off(tx: Transaction, run_id: str) -> None:
    """Asked before every paid hold. The switch is read once for a whole group of them."""
    if tx not in _is_paused:
        _is_paused[tx] = bool(tx.query("SELECT 1 FROM runs_caps WHERE paused", []))
    if _is_paused[tx]:
        control.pause(tx, root_of(run_id), PAUSED)
        raise LeaseLost


def wake_paused_jobs(tx: Transaction) -> None:
    tx.flush()
    for run_id in Run.objects.filter(parent_run=None, status=Status.PAUSED, reason=PAUSED).values_list("id", flat=True):
        control.unpause(tx, run_id)
