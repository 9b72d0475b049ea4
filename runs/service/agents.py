"""Saving agents and skills."""

import re

from django.contrib.auth.models import User

from runs.agents.skills import read_skill
from runs.models import SavedAgent, SavedSkill
from runs.models.access import require_admin
from runs.refusal import BadInput
from runs.strategies.planner.library import check_agent
from runs.strategies.planner.spec import AgentSpec


def save_agent(user: User, name: str, spec: AgentSpec) -> SavedAgent:
    require_admin(user)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", name):
        raise BadInput("An agent's id is up to 50 letters, digits, hyphens and underscores.")
    check_agent(name, spec)
    return SavedAgent.objects.update_or_create(name=name, defaults={"body": spec.model_dump(exclude_unset=True)})[0]


def save_skill(user: User, name: str, text: str) -> SavedSkill:
    require_admin(user)
    skill = read_skill(text)
    if skill.name != name:
        raise BadInput(f"The front matter names this skill “{skill.name}”, not “{name[:80]}”.")
    return SavedSkill.objects.update_or_create(name=name, defaults={"description": skill.description, "text": text})[0]
