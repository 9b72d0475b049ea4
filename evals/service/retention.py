from evals.models import Golden, Suite


def kept_runs() -> list[str]:
    """The runs behind goldens and baselines, whose spans every later miss may link to."""
    passes = Golden.objects.filter(run_id__isnull=False).values_list("run_id", flat=True)
    baselines = Suite.objects.filter(baseline__run_id__isnull=False).values_list("baseline__run_id", flat=True)
    return [*passes, *baselines]
