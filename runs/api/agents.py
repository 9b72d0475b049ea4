from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Body, Router
from pydantic import Field

from runs.api.common import ApiRequest, Problem, paged
from runs.models import SavedAgent, SavedSkill
from runs.service.agents import save_agent, save_skill
from runs.service.shapes import FromRow
from runs.strategies.planner.spec import AgentSpec
from runs.strategies.swarm import Strict

router = Router(tags=["Agents"])


class AgentOut(AgentSpec):
    id: str


class SkillFile(Strict):
    text: str = Field(description="The whole SKILL.md, front matter included.")


class SkillOut(FromRow):
    name: str
    description: str
    text: str


def _shown(agent: SavedAgent) -> AgentOut:
    return AgentOut(id=agent.name, **agent.body)


@router.get("/agents", response=list[AgentOut])
@paged
def list_agents(request: ApiRequest) -> list[AgentOut]:
    return list(map(_shown, SavedAgent.objects.all()))


@router.get("/agents/{agent_id}", response=AgentOut)
def get_agent(request: ApiRequest, agent_id: str) -> AgentOut:
    return _shown(get_object_or_404(SavedAgent, name=agent_id))


@router.put("/agents/{agent_id}", response={200: AgentOut, 422: Problem})
def put_agent(request: ApiRequest, agent_id: str, spec: Body[AgentSpec]) -> AgentOut:
    """Creates or replaces an agent. Its subagents and skills must be saved first."""
    return _shown(save_agent(request.auth, agent_id, spec))


@router.get("/skills", response=list[SkillOut])
@paged
def list_skills(request: ApiRequest) -> QuerySet[SavedSkill]:
    return SavedSkill.objects.all()


@router.put("/skills/{name}", response={200: SkillOut, 422: Problem})
def put_skill(request: ApiRequest, name: str, file: Body[SkillFile]) -> SavedSkill:
    return save_skill(request.auth, name, file.text)
