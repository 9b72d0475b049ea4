from typing import Any

from django.db.models import QuerySet
from ninja import Query, Router

from runs.api.common import ApiRequest, Problem, find_run, paged
from runs.models import ChannelMessage
from runs.service import channels
from runs.service.channels import AgentOut, MessageOut, NewMessage

router = Router(tags=["Channels"])
AFTER: Any = Query(0, ge=0, le=10**9)


@router.get("/runs/{run_id}/messages", response={200: list[MessageOut], 422: Problem})
@paged
def list_messages(request: ApiRequest, run_id: str, after: int = AFTER) -> QuerySet[ChannelMessage]:
    """A channel's messages, oldest first. `after` is the id of the last one that you have."""
    return channels.messages_of(find_run(request, run_id), after)


@router.post("/runs/{run_id}/messages", response={200: MessageOut, 422: Problem})
def post_message(request: ApiRequest, run_id: str, message: NewMessage) -> ChannelMessage:
    """Steers a channel. It also resumes one that is `exhausted` or `stalled`."""
    return channels.post(request.auth, find_run(request, run_id), message)


@router.get("/runs/{run_id}/roster", response={200: list[AgentOut], 422: Problem})
@paged
def roster(request: ApiRequest, run_id: str) -> list[AgentOut]:
    run = find_run(request, run_id)
    return channels.roster(run, channels.board_of(run))


@router.post("/runs/{run_id}/roster/{handle}/stop", response={200: AgentOut, 422: Problem})
def stop_agent(request: ApiRequest, run_id: str, handle: str) -> AgentOut:
    """Cancels the agent's turn. It takes no other until a person mentions it."""
    run = find_run(request, run_id)
    channels.stop_agent(request.auth, run, handle)
    return next(agent for agent in channels.roster(run, channels.board_of(run)) if agent.handle == handle)
