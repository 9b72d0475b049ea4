"""What the tools return. A reply goes into the caller's context, so each is short and links to the rest."""

from typing import Any

from pydantic import BaseModel, Field

from runs.models import ChannelMessage, Run
from runs.models.fields import to_json
from runs.money import exact
from runs.service import channels
from runs.service.adoption import is_orphan
from swarmweb.mcp.caller import Caller

OUTPUT_CHARACTERS = 8000
MESSAGES = 8
MESSAGE_CHARACTERS = 400
NO_WORKER = "No worker is running, so it cannot go on. Start one with `swarmweb worker`."


class Started(BaseModel):
    run_id: str
    url: str
    status: str
    expected_usd: str
    cap_usd: str


class SwarmStarted(Started):
    swarm: str


class Standing(BaseModel):
    run_id: str
    url: str
    status: str
    reason: str
    cost_usd: str


class RunStatus(Standing):
    partial: bool
    output: Any
    shortened: bool = Field(description="If true, the whole output is at the URL.")


class Said(BaseModel):
    id: int
    author: str
    text: str
    reply_to: int | None
    woke: list[str]
    unverified_citations: list[str]


class SwarmStatus(Standing):
    swarm: str
    conclusion: str | None = Field(description="A real answer only if the status is done; otherwise a draft.")
    rejected_citations: int
    turns: int
    agents: dict[str, str]
    messages: list[Said] = Field(description="The latest few, shortened.")


def started(caller: Caller, run: Run) -> Started:
    quoted = {name: run.quote[name] for name in ("expected_usd", "cap_usd")}
    return Started(run_id=run.id, url=caller.link_to(run), status=run.status, **quoted)


def run_status(caller: Caller, run: Run) -> RunStatus:
    output, room = run.output, OUTPUT_CHARACTERS
    while room and len(to_json(output)) > OUTPUT_CHARACTERS:
        room = room * 2 // 3
        output = _shortened(run.output, room)
    shortened = output is not run.output
    return RunStatus(**dict(_standing(caller, run)), partial=run.partial, output=output, shortened=shortened)


def swarm_status(caller: Caller, run: Run, after: int) -> SwarmStatus:
    board = channels.board_of(run)
    found = board.conclusion
    latest = channels.messages_of(run, after).reverse()[: 1 if run.status == "done" else MESSAGES]
    return SwarmStatus(
        **dict(_standing(caller, run)),
        swarm=run.id,
        conclusion=_clipped(found.text, OUTPUT_CHARACTERS) if found else None,
        rejected_citations=len(found.rejected_claims) if found else 0,
        turns=board.turns,
        agents={agent.handle: agent.state for agent in channels.roster(run, board)},
        messages=[said(message) for message in reversed(list(latest))],
    )


def said(message: ChannelMessage) -> Said:
    text = _clipped(message.text, MESSAGE_CHARACTERS)
    return Said(
        id=message.number,
        author=message.author,
        text=text,
        reply_to=message.reply_to,
        woke=message.woke,
        unverified_citations=message.unverified,
    )


def _standing(caller: Caller, run: Run) -> Standing:
    reason = NO_WORKER if is_orphan(run) else run.reason
    return Standing(run_id=run.id, url=caller.link_to(run), status=run.status, reason=reason, cost_usd=exact(run.cost))


def _shortened(value: Any, room: int) -> Any:
    """Texts and lists are cut in step, so that an answer outlasts the long lists beside it."""
    if isinstance(value, str):
        return _clipped(value, room)
    if isinstance(value, list):
        return [_shortened(part, room // 12) for part in value[: room // 600 + 1]]
    if isinstance(value, dict):
        return {_clipped(name, 100): _shortened(part, room) for name, part in list(value.items())[: room // 20]}
    return value


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} […]"
