"""An agent run: validate, converse, and return the validated answer. A subagent is this same program."""

from dataclasses import replace
from functools import partial

from runs.agents.loop import converse
from runs.agents.project_tools import project_snapshot
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Status
from runs.strategies.planner.citing import bad_citations
from runs.strategies.planner.plan import Assignment, Team
from runs.strategies.planner.task_tool import Delegation

CUT_SHORT = {
    "money": "It answered early, because the money left might not have covered both another turn and the answer.",
    "context": "It answered with its context full.",
}


@program("agent")
async def run_agent(ctx: Context) -> Outcome:
    assignment = Assignment.model_validate(ctx.run.spec)
    ctx.note("input", {"kind": "input_validated"})  # By the quote, or by the task tool that spawned this run.
    team = await _join_team(ctx, assignment)
    delegation = Delegation(team, assignment)
    agent = team.members[assignment.agent].agent(assignment.snapshot_id, delegation.tool)
    agent = replace(agent, check=partial(bad_citations, ctx, assignment.snapshot_id))

    report = await converse(ctx, agent, assignment.opening)
    if report.breach:
        return Outcome(status=Status.FAILED, reason=f"No usable answer: {report.breach}", discard=report.keys)

    lacking = [CUT_SHORT[report.short_of]] if report.short_of in CUT_SHORT else []
    if unfinished := sum(child.status != Status.DONE or child.partial for child in delegation.called):
        lacking.append(f"{unfinished} of {len(delegation.called)} subagents did not finish whole.")
    output = report.answer if agent.schema else {"answer": report.answer}
    return Outcome(output, reason=" ".join(lacking), partial=bool(lacking))


async def _join_team(ctx: Context, assignment: Assignment) -> Team:
    """The top agent also fixes the snapshot that the whole team reads."""
    if assignment.team is None:
        team = (await ctx.plan(assignment.top_run_id, Assignment)).team
        assert team
        return team
    assignment.top_run_id = ctx.run.id
    if assignment.team.project_id:
        assignment.snapshot_id = await project_snapshot(ctx, assignment.team.project_id)
    return assignment.team
