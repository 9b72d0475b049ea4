"""The channel's own run. It wakes when a turn ends, a message comes or time is up, and starts the next turns."""

from typing import Any

from runs.agents.project_tools import project_snapshot
from runs.engine.children import Child, ChildRun
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.engine.transaction import Transaction, engine_transaction
from runs.models import Run, Status
from runs.strategies.channel import rounds, store
from runs.strategies.channel.board import Board
from runs.strategies.channel.plan import ChannelPlan, TurnSpec
from runs.strategies.channel.rounds import TurnEnd


def salvage(run: Run) -> dict[str, Any]:
    with engine_transaction() as tx, store.editing(run.id) as board:
        if board.ending is None and tx.run(run.id).status in (Status.CANCELLED, Status.FAILED):
            rounds.close(board, run.status, run.reason)
    return output_of(board)


@program("channel", salvage)
async def run_channel(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.id, ChannelPlan)
    snapshot_id = await project_snapshot(ctx, plan.project_id)

    # Nothing below is replayed: the board already holds the effect of every earlier round.
    board = await ctx.read(lambda: store.load(ctx.run.id))
    turns = await _spawn_open_turns(ctx, board, snapshot_id)
    ended = {number: _end_of(turn) for number, turn in turns.items() if not turn.is_active}
    board = await ctx.change(lambda tx: _play_round(tx, ctx.run.id, ended))

    if board.ending is None:
        await _spawn_open_turns(ctx, board, snapshot_id)
        await ctx.wait_for_news(until=board.deadline)
    status, reason = board.ending.status, board.ending.reason
    return Outcome(output_of(board), status, reason, partial=status != Status.DONE, unless_woken=True)


def turn_key(number: int) -> str:
    return f"turn {number}"


def output_of(board: Board) -> dict[str, Any]:
    """Unless the status is `done`, the conclusion is the lead's last draft, if it made one."""
    found = board.conclusion
    return {
        "conclusion": found.text if found else None,
        "turns": board.turns,
        "agents": len(board.members),
        **(found.model_dump(mode="json", exclude={"text"}) if found else {"claims": [], "rejected_claims": []}),
    }


async def _spawn_open_turns(ctx: Context, board: Board, snapshot_id: str) -> dict[int, ChildRun]:
    specs = [
        TurnSpec(number=member.turn, handle=member.handle, snapshot_id=snapshot_id)
        for member in board.members.values()
        if member.turn is not None
    ]
    specs.sort(key=lambda spec: spec.number)
    turns = await ctx.spawn(
        Child(turn_key(spec.number), "turn", f"Turn {spec.number}: @{spec.handle}", spec.model_dump(), role=spec.handle)
        for spec in specs
    )
    return {spec.number: turn for spec, turn in zip(specs, turns, strict=True)}


def _end_of(turn: ChildRun) -> TurnEnd:
    return TurnEnd(turn.status, turn.reason, (turn.output or {}).get("note", ""))


def _play_round(tx: Transaction, run_id: str, ended: dict[int, TurnEnd]) -> Board:
    with store.editing(run_id) as board:
        rounds.advance(board, ended, tx.now)
    return board
