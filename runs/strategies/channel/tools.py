"""The chat tools. None takes a speaker: that comes from the seat."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from runs.agents.tools import Tool, ToolCall, ToolResult, reading_tool
from runs.engine.context import Context
from runs.refusal import BadInput
from runs.strategies.channel import briefing, store
from runs.strategies.channel.board import Board, Member
from runs.strategies.channel.conclusion import check_conclusion
from runs.strategies.channel.plan import MessageText, Text
from runs.strategies.channel.routing import HANDLE, LEAD
from runs.strategies.channel.seat import Seat

READ_BYTES = 14_000
READ_MESSAGES = 50
EVIDENCE_PAGE_BYTES = 14_000
MAX_ID = 10**9
SIGN_OFF_SECONDS = 5
SIGN_OFF_POLL_SECONDS = 0.05


def _as_handle(name: Any) -> Any:
    return "-".join(name.lower().removeprefix("@").split()) if isinstance(name, str) else name


class Say(BaseModel):
    text: MessageText


class Reply(BaseModel):
    message_id: int
    text: MessageText


class Read(BaseModel):
    thread: int | None = Field(None, ge=1, le=MAX_ID, description="Only the thread that this message is in.")
    before: int = Field(MAX_ID, ge=1, le=MAX_ID, description="Only messages with a lower id.")


class Nothing(BaseModel):
    pass


class Open(BaseModel):
    id: str = Field("", description="Leave it out to list the items.")
    offset: int = Field(0, ge=0, description="The character to start from.")


class Spawn(BaseModel):
    name: Annotated[str, Field(pattern=f"^{HANDLE}$", description="Its handle."), BeforeValidator(_as_handle)]
    role: Annotated[Text, Field(max_length=200, description="A few words.")]
    brief: MessageText


class Done(BaseModel):
    conclusion: Annotated[Text, Field(max_length=20_000)]


def chat_tools(seat: Seat) -> list[Tool]:
    one_at_a_time = asyncio.Lock()

    def tool(name: str, about: str, arguments: type[BaseModel], body: Callable[..., Awaitable[ToolResult]]) -> Tool:
        async def run(ctx: Context, call: ToolCall, given: Any) -> ToolResult:
            # A reply's calls run side by side, but these must reach the board in the order they were made.
            async with one_at_a_time:
                return await body(seat, ctx, call, given)

        return Tool(name, about, arguments, run)

    everyone = [
        tool("chat_post", "Start a thread. It wakes only the agents that it mentions as @handle.", Say, _post),
        tool("chat_reply", "Reply in the thread of a message.", Reply, _reply),
        tool("chat_read", "Read the latest messages of the channel or a thread, your unread ones first.", Read, _read),
        tool("chat_roster", "Each agent's role, state and last note.", Nothing, _roster),
        reading_tool("chat_context", "List the task's evidence, or read an item.", Open, partial(_open_evidence, seat)),
    ]
    lead_only = [
        tool("chat_spawn", "Add a worker. Its brief is posted as a new thread, and wakes it.", Spawn, _spawn),
        tool(
            "chat_done", "End the swarm with its answer. Refused while a worker is busy or you have mail.", Done, _done
        ),
    ]
    return everyone + lead_only if seat.turn.handle == LEAD else everyone


async def _post(seat: Seat, ctx: Context, call: ToolCall, given: Say) -> ToolResult:
    return await seat.speak(ctx, call, given.text, lambda board, me: board.say(me, given.text))


async def _reply(seat: Seat, ctx: Context, call: ToolCall, given: Reply) -> ToolResult:
    return await seat.speak(ctx, call, given.text, lambda board, me: board.say(me, given.text, given.message_id))


async def _spawn(seat: Seat, ctx: Context, call: ToolCall, given: Spawn) -> ToolResult:
    return await seat.speak(ctx, call, given.brief, lambda board, _: board.spawn(given.name, given.role, given.brief))


async def _read(seat: Seat, ctx: Context, call: ToolCall, given: Read) -> ToolResult:
    def read(board: Board, member: Member) -> str:
        found = store.messages(seat.channel_id).filter(number__lt=given.before)
        if given.thread:
            found = found.filter(thread__in=board.thread_of[given.thread - 1 : given.thread])
        shown = briefing.as_many_as_fit(found.reverse()[:READ_MESSAGES], READ_BYTES)
        # What it reads here is this turn's to answer, and comes first in case a crowded turn's results are cut.
        new = board.deliver(member, [message.number for message in shown])
        return briefing.lines(sorted(shown, key=lambda message: (message.number not in new, message.number)))

    return await seat.act(ctx, call, read)


async def _roster(seat: Seat, ctx: Context, call: ToolCall, given: Nothing) -> ToolResult:
    return await seat.act(ctx, call, lambda board, _: briefing.roster(board))


async def _done(seat: Seat, ctx: Context, call: ToolCall, given: Done) -> ToolResult:
    checked = await ctx.read(lambda: check_conclusion(given.conclusion, seat.turn.snapshot_id, seat.plan.evidence))

    def conclude(board: Board, member: Member) -> str:
        board.conclude(checked)
        return "Concluded."

    await _let_workers_sign_off(seat, ctx)
    return await seat.act(ctx, call, conclude)


async def _let_workers_sign_off(seat: Seat, ctx: Context) -> None:
    """A report wakes the lead one call before its author's turn ends. Refusing then would cost another lead's turn."""
    deadline = time.monotonic() + SIGN_OFF_SECONDS
    while time.monotonic() < deadline:
        board = await ctx.read(lambda: store.load(seat.channel_id))
        if board.lead.inbox or not board.busy_workers or not all(map(board.is_signing_off, board.busy_workers)):
            return
        await asyncio.sleep(SIGN_OFF_POLL_SECONDS)


def _open_evidence(seat: Seat, given: Open) -> str:
    listing = briefing.evidence_list(seat.plan.evidence) or "No evidence was attached."
    if not given.id:
        return listing
    if not (item := next((item for item in seat.plan.evidence if item.id == given.id), None)):
        raise BadInput(f"There is no such item.\n{listing}")
    page = item.text[given.offset :].encode()[:EVIDENCE_PAGE_BYTES].decode(errors="ignore")
    end = given.offset + len(page)
    return page + (f"\n[It goes on at offset {end}.]" if end < len(item.text) else "")
