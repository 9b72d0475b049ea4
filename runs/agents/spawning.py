"""Counting a tree's subagents, when several of its agents may start one at the same moment."""

from runs.agents.tools import ToolCall
from runs.engine.context import Context
from runs.engine.transaction import Transaction
from runs.models import Span
from runs.models.run import subtree

KIND = "spawn"


async def count_spawn(ctx: Context, call: ToolCall, top_run_id: str) -> int:
    """Which subagent under the top run this call would start: 1 for the first. The same on every replay."""

    def next_number(tx: Transaction) -> int:
        tx.flush()
        return Span.objects.filter(subtree(top_run_id, "run_id"), kind=KIND).count() + 1

    return await ctx.write(f"{call.key}, counted", next_number, KIND)
