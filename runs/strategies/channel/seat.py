"""An agent's place in the channel for one turn. Whatever it does through it is done in that agent's name."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from runs.agents.tools import ToolResult
from runs.engine.context import Context
from runs.engine.transaction import Transaction
from runs.refusal import Refusal
from runs.strategies.channel import store
from runs.strategies.channel.board import Board, Member
from runs.strategies.channel.plan import MAX_MESSAGE_CHARACTERS, ChannelPlan, TurnSpec
from runs.strategies.channel.routing import LEAD

Action = Callable[[Board, Member], str]


@dataclass(frozen=True)
class Seat:
    channel_id: str
    plan: ChannelPlan
    turn: TurnSpec

    async def act(self, ctx: Context, key: str, action: Action, request: Any = None, kind: str = "step") -> ToolResult:
        """The action commits together with its record, so a replay never repeats it."""

        def apply(tx: Transaction) -> dict[str, Any]:
            with store.editing(self.channel_id, waking=tx) as board:
                return asdict(self._attempt(board, action))

        return ToolResult(**await ctx.write(key, apply, kind, request))

    async def report(self, ctx: Context, text: str) -> None:
        """Posts on the agent's behalf: a worker's text in the thread of its brief, and the lead's on the board."""

        def post(board: Board, member: Member) -> str:
            thread = None if member.handle == LEAD else member.brief
            return f"Posted as message {board.say(member, text[:MAX_MESSAGE_CHARACTERS], thread).number}."

        await self.act(ctx, "report", post)

    def _attempt(self, board: Board, action: Action) -> ToolResult:
        member = board.members[self.turn.handle]
        if member.turn != self.turn.number:
            return ToolResult("This agent was stopped.", is_error=True, ends_conversation=True)
        try:
            return ToolResult(action(board, member), ends_conversation=board.concluded)
        except Refusal as refusal:
            return ToolResult(refusal.detail, is_error=True)
