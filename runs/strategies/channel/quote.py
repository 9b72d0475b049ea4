"""The price of a channel: its workers' turns and its lead's."""

from django.contrib.auth.models import User

from runs.models import Caps
from runs.sources.projects import find_project
from runs.strategies.channel.briefing import LEAD_HISTORY_BYTES, evidence_list
from runs.strategies.channel.plan import MAX_MESSAGE_CHARACTERS, ChannelPlan, ChannelSpec, Limits, TurnSpec
from runs.strategies.channel.rounds import AT_ONCE
from runs.strategies.channel.routing import LEAD
from runs.strategies.channel.seat import Seat
from runs.strategies.channel.turn import agent_at
from runs.strategies.swarm import Line, Proposal, usable_model

FRAME_BYTES = 1000
# A usual swarm: each worker gets a brief and one follow-up, and the lead wakes for each report.
USUAL_WORKER_TURNS = 2
USUAL_HISTORY_BYTES = 4000
USUAL_LEAD_CALLS = 2
USUAL_WORKER_CALLS = 5
USUAL_MESSAGE_TOKENS = 400


def quote(spec: ChannelSpec, user: User, caps: Caps) -> Proposal:
    project = find_project(user, spec.project)
    limits = Limits(**{name: getattr(spec, name) for name in Limits.model_fields})
    limits.check_fan_out(caps)
    plan = ChannelPlan(
        task=spec.task,
        project_id=project.id,
        project_name=project.name,
        limits=limits,
        evidence=spec.numbered_evidence,
        lead_model=usable_model(spec.lead_model),
        worker_model=usable_model(spec.model),
    )
    lead, worker = (agent_at(Seat("", plan, TurnSpec(number=0, handle=h, snapshot_id=""))) for h in (LEAD, "worker"))
    # The task is quoted as JSON twice on its way, which at most triples its bytes.
    first = FRAME_BYTES + 3 * len(spec.task.encode()) + 2 * len(evidence_list(plan.evidence).encode())
    usual = FRAME_BYTES + len(spec.task.encode()) + USUAL_HISTORY_BYTES
    longest = first + LEAD_HISTORY_BYTES + AT_ONCE * MAX_MESSAGE_CHARACTERS

    worker_turns = min(
        (limits.max_agents - 1) * min(USUAL_WORKER_TURNS, limits.max_worker_turns), limits.max_turns // 2
    )
    lead_turns = min(worker_turns + 1, limits.max_turns - worker_turns)
    # At worst every turn is taken, and by the dearer model.
    worst_turn = max(lead.worst(longest), worker.worst(longest))
    worst_of_workers = worker_turns * worker.worst(longest)
    lines = [
        Line(
            "lead turn",
            lead_turns,
            lead_turns * lead.expected(usual, USUAL_LEAD_CALLS, USUAL_MESSAGE_TOKENS),
            limits.max_turns * worst_turn - worst_of_workers,
        ),
        Line(
            "worker turn",
            worker_turns,
            worker_turns * worker.expected(usual, USUAL_WORKER_CALLS, USUAL_MESSAGE_TOKENS),
            worst_of_workers,
        ),
    ]
    return Proposal(
        label=" ".join(spec.task.split())[:200],
        plan=plan,
        lines=[line for line in lines if line.count],
        first_hold=lead.first_hold(first),
        children=limits.max_agents,
        notes=[
            f"The lead is {plan.lead_model.id}, and each worker is {plan.worker_model.id}.",
            f"The lead decides how much to delegate, so this is an estimate. It stops at {limits.max_turns} turns, "
            f"{limits.max_minutes:g} minutes or the cap.",
        ],
        reads=[project],
    )
