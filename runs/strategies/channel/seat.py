"""An agent's place in the channel for one turn. Whatever it does through it is done in that agent's name."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from runs.agents.tools import ToolCall, ToolResult
from runs.engine.context import Context
from runs.engine.transaction import Transaction
from runs.refusal import Refusal
from runs.strategies.channel import store
from runs.strategies.channel.board import Board, Member, Post
from runs.strategies.channel.cited import verdicts
from runs.strategies.channel.plan import MAX_MESSAGE_CHARACTERS, ChannelPlan, TurnSpec

Action = Callable[[Board, Member], str]
Posting = Callable[[Board, Member], Post]
PROBLEMS_EXPLAINED = 5


@dataclass(frozen=True)
class Seat:
    channel_id: str
    plan: ChannelPlan
    turn: TurnSpec

    async def act(self, ctx: Context, cause: ToolCall | str, action: Action) -> ToolResult:
        """The action commits together with its record, so a replay never repeats it. A `str` names a plain step."""

        def apply(tx: Transaction) -> dict[str, Any]:
            with store.editing(self.channel_id, waking=tx) as board:
                return asdict(self._attempt(board, action))

        if isinstance(cause, str):
            return ToolResult(**await ctx.write(cause, apply))
        return ToolResult(**await ctx.write(cause.key, apply, "tool", cause.request))

    async def speak(self, ctx: Context, cause: ToolCall | str, text: str, post: Posting) -> ToolResult:
        """Posts `text`, with the verdicts on its citations. Files are read before the transaction, never inside it."""
        citations = await ctx.read(lambda: verdicts(text, self.turn.snapshot_id, self.plan.evidence))

        def action(board: Board, member: Member) -> str:
            posted = post(board, member)
            posted.citations = citations
            return _receipt(board, posted)

        return await self.act(ctx, cause, action)

    async def report(self, ctx: Context, text: str) -> None:
        """Posts on the agent's behalf: a worker's text in the thread of its brief, and the lead's on the board."""
        text = text[:MAX_MESSAGE_CHARACTERS]
        await self.speak(
            ctx, "report", text, lambda board, me: board.say(me, text, None if me is board.lead else me.brief)
        )

    def _attempt(self, board: Board, action: Action) -> ToolResult:
        member = board.members[self.turn.handle]
        if member.turn != self.turn.number:
            return ToolResult("This agent was stopped.", is_error=True, ends_conversation=True)
        try:
            return ToolResult(action(board, member), ends_conversation=board.concluded)
        except Refusal as refusal:
            return ToolResult(refusal.detail, is_error=True)


def _receipt(board: Board, post: Post) -> str:
    def named(member: Member) -> str:
        return f"@{member.handle}" + ("" if board.can_wake(member) else " (who can take no more turns)")

    woke = ", ".join(named(board.members[handle]) for handle in post.woke)
    problems = [f"{cited.place} is shown as unverified. {cited.problem}" for cited in post.citations if cited.problem]
    return "\n".join([f"Posted as message {post.number}. It wakes {woke or 'nobody'}.", *problems[:PROBLEMS_EXPLAINED]])
