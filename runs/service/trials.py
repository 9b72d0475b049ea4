"""A map on a few of its items. Its answers sharpen the quote, and the full run reuses them."""

from django.contrib.auth.models import User

from runs.models import Dataset, Run
from runs.refusal import Refusal
from runs.service.launching import launch, launched_by_key
from runs.service.uploads import sample_of
from runs.strategies.map_reduce.plan import MapSpec

TRIAL_ITEMS = 5


def try_on_a_few(user: User, spec: MapSpec, dataset: Dataset, key: str = "") -> Run:
    if earlier := launched_by_key(user, key):
        return earlier
    sample = sample_of(user, dataset, TRIAL_ITEMS)
    try:
        return launch(user, spec.model_copy(update={"dataset": sample.id, "batch": False, "paging": True}), key)
    except Refusal:
        sample.delete()
        raise
