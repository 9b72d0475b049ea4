"""One waking of one agent: it is told what is new, and talks through the one agent loop."""

from runs.agents.agent import Agent
from runs.agents.loop import converse
from runs.agents.project_tools import project_tools
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.llm.prompt import prompt_text
from runs.strategies.channel.briefing import briefing
from runs.strategies.channel.plan import ChannelPlan, TurnSpec
from runs.strategies.channel.routing import LEAD
from runs.strategies.channel.seat import Seat
from runs.strategies.channel.tools import chat_tools

CALLS_IN_A_TURN = 10
LEAD_TOKENS = 4000
WORKER_TOKENS = 3000


@program("turn")
async def take_turn(ctx: Context) -> Outcome:
    plan = await ctx.plan(ctx.run.root_id, ChannelPlan)
    seat = Seat(ctx.run.root_id, plan, TurnSpec.model_validate(ctx.run.spec))
    money_left = await ctx.money_left("budget")
    opening = await seat.act(ctx, "unread messages", lambda board, member: briefing(seat, board, member, money_left))
    if opening.is_error:
        return Outcome({"note": opening.content})

    report = await converse(ctx, agent_at(seat), opening.content)
    note = (report.answer or "").strip()
    if note and report.short_of:
        # Its tools were off for that last reply, so it could not post what it had found.
        await seat.report(ctx, note)
    return Outcome({"note": note})


def agent_at(seat: Seat) -> Agent:
    """Nothing here names the agent, so that all workers share one cached prefix."""
    leads = seat.turn.handle == LEAD
    return Agent(
        model=seat.plan.lead_model if leads else seat.plan.worker_model,
        system=f"{prompt_text(__file__, 'lead' if leads else 'worker')}\n\n{prompt_text(__file__, 'channel')}",
        tools=(*chat_tools(seat), *project_tools(seat.turn.snapshot_id)),
        max_turns=CALLS_IN_A_TURN,
        max_tokens=LEAD_TOKENS if leads else WORKER_TOKENS,
        must_answer=False,
    )
