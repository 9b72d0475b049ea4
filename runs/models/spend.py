from django.db import models

from runs.models.fields import PathId, counter
from runs.models.job import Job


class Spend(models.Model):
    """What one job spent on one model in one UTC day. The ledger keeps it, so that /costs/ reads no span."""

    job = models.ForeignKey(Job, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="spend")
    day = models.DateField(db_index=True)
    model = models.CharField(max_length=200)

    cost = counter()
    unconfirmed = counter()
    calls = counter()
    tokens = counter()
    cache_saved = counter()

    # The dearest confirmed call.
    dearest_cost = counter()
    dearest_run_id = PathId(max_length=120, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "day", "model"], name="one_spend_per_job_day_model")]
