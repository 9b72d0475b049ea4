"""Pages call a swarm what the launch page calls it: `agent` is the Planner."""

from django import template

from runs.strategies.swarm import SWARMS

register = template.Library()


@register.filter
def swarm_title(kind: str) -> str:
    return SWARMS[kind].title if kind in SWARMS else kind
