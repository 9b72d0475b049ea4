"""What the launch form says of a recipe that has been evaluated."""

from django.contrib.auth.models import User

from evals.access import visible_evaluations
from evals.service.evaluations import UNCHECKED_PASS
from evals.subjects.maps import Maps
from runs.service.quotes import Advice
from runs.strategies.map_reduce.plan import MapPlan
from runs.strategies.swarm import Proposal

LARGE_RUN = 100


def latest_verdict(user: User, proposal: Proposal) -> list[Advice]:
    if not isinstance(plan := proposal.plan, MapPlan):
        return []
    scored = visible_evaluations(user).filter(verdict__in=["pass", "regression"], is_comparison=False)
    scored = scored.exclude(UNCHECKED_PASS).defer("findings", "setup")
    latest = scored.filter(recipe_digest=Maps().setup(plan).recipe_digest).first()
    if latest is None:
        earlier = scored.filter(recipe_name=plan.recipe_name).first() if plan.recipe_name else None
        if earlier is None:
            return []
        text = f"This recipe has changed since its last evaluation, which was a {earlier.verdict}."
        return [Advice(text=text, url=earlier.suite.get_absolute_url(), warning=plan.total >= LARGE_RUN)]
    review = f" It was {latest.review}." * (latest.verdict == "regression" and bool(latest.review))
    text = f"Latest evaluation, in “{latest.suite.name}”. {latest.summary}{review}"
    warning = latest.verdict == "regression" and latest.review != "accepted" and plan.total >= LARGE_RUN
    if warning:
        text = f"You are about to run {plan.total:,} items with a recipe that fails its evaluation. {text}"
    return [Advice(text=text, url=latest.get_absolute_url(), warning=warning)]
