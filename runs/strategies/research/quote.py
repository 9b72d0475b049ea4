"""The price of a research run: readers, their judges, and the lead."""

from django.contrib.auth.models import User

from runs.agents.agent import Agent
from runs.llm.provider import configured_provider
from runs.models import Caps, Project
from runs.money import readable
from runs.refusal import BadInput, Refusal
from runs.sources.projects import find_project
from runs.strategies.research.agents import answering_agent, judging_agent, reader_agent, reader_turns, splitting_agent
from runs.strategies.research.briefs import extractive_briefs, flag, given_briefs, title_of
from runs.strategies.research.lead import LAYOUT_BYTES, longest_report
from runs.strategies.research.plan import (
    EXTRACTIVE,
    FEWEST_READERS,
    MOST_FOLLOW_UPS,
    MOST_READERS,
    ResearchPlan,
    ResearchSpec,
)
from runs.strategies.swarm import Line, Proposal, usable_model

TYPICAL_READERS = 4
TYPICAL_REPORT_BYTES = 4000
TYPICAL_REPORT_TOKENS = 1200
TYPICAL_ANSWER_TOKENS = 800
TYPICAL_LIST_TOKENS = 150  # Of briefs, or of verdicts.
BRIEF_BYTES = 2500
EXTRACTIVE_NOTE = (
    "The extractive reader calls no language model, so this is free. It ranks and quotes passages, and writes no prose."
)


def default_model() -> str:
    return "cheap" if configured_provider() else EXTRACTIVE


def quote(spec: ResearchSpec, user: User, caps: Caps) -> Proposal:
    project = find_project(user, spec.project)
    plan = _plan(spec, project, caps)
    notes = [f"Brief {n} {warning}" for n, brief in enumerate(spec.briefs, 1) if (warning := flag(brief.question))]
    if plan.reader:
        lines, first_hold = _price(plan)
        notes[:0] = [
            _who_reads(plan),
            f"If every possible reader uses all its turns, expect about {readable(_long_run(plan))}.",
        ]
    else:
        lines, first_hold = [Line("reader", plan.most_readers, 0, 0)], 0
        notes.insert(0, EXTRACTIVE_NOTE)
    label = title_of(plan.question)
    return Proposal(label, plan, lines, first_hold, plan.most_readers, role="lead", notes=notes, reads=[project])


def _plan(spec: ResearchSpec, project: Project, caps: Caps) -> ResearchPlan:
    name = spec.model or default_model()
    reader = None if name == EXTRACTIVE else usable_model(name)
    if spec.judge and not reader:
        raise BadInput("The extractive reader makes no claims of its own, so there is nothing to judge.")
    room = min(MOST_READERS, caps.max_children)
    briefs = given_briefs(spec) or ([] if reader else extractive_briefs(spec.question, spec.contract)[:room])
    if (needed := len(briefs) or FEWEST_READERS) > room:
        limit = "a wave" if room == MOST_READERS else "the max_children cap"
        raise Refusal("fan_out_cap", f"This needs {needed} readers, and {limit} allows {room}.")
    readers = len(briefs) or room
    lead = usable_model(spec.lead_model) if reader and not spec.single_reader else None
    return ResearchPlan(
        project_id=project.id,
        project_name=project.name,
        question=spec.question or f"What does a newcomer need to know about {project.name}?",
        briefs=briefs,
        contract=spec.contract,
        most_readers=readers,
        most_follow_ups=min(MOST_FOLLOW_UPS, caps.max_children - readers) if lead else 0,
        reader=reader,
        lead=lead,
        judge=usable_model("cheap") if spec.judge else None,
        max_turns=reader_turns(spec.single_reader),
    )


def _price(plan: ResearchPlan) -> tuple[list[Line], int]:
    """The lines, and the least cap with which the lead and a reader can both start. Sets `plan.reserve`."""
    assert plan.reader
    asked = len(plan.question.encode())
    contracts = [brief.contract for brief in plan.briefs] or [plan.contract] * plan.most_readers
    usual = len(plan.briefs) or min(TYPICAL_READERS, plan.most_readers)
    contracts += [plan.contract] * plan.most_follow_ups
    readers = [reader_agent(plan.reader, contract, plan.max_turns) for contract in contracts]
    opening = asked + max([len(brief.question.encode()) for brief in plan.briefs] or [BRIEF_BYTES])
    expected = sum(agent.expected(opening, plan.max_turns // 2, TYPICAL_REPORT_TOKENS) for agent in readers[:usual])
    lines = [Line("reader", usual, expected, sum(agent.worst(opening) for agent in readers))]
    first_hold = max(agent.working_hold(opening) for agent in readers)
    if plan.judge:
        judge = judging_agent(plan.judge)
        worst = sum(judge.worst(longest_report(contract)) for contract in contracts)
        lines.append(Line("judge", usual, usual * judge.expected(TYPICAL_REPORT_BYTES, 1, TYPICAL_LIST_TOKENS), worst))
    if plan.lead:
        answering = answering_agent(plan.lead)
        plan.reserve = answering.first_hold(asked + len(contracts) * TYPICAL_REPORT_BYTES)
        first_hold += plan.reserve
        longest = asked + sum(map(longest_report, contracts))
        calls: list[tuple[Agent, int, int, int]] = [
            (answering, asked + usual * TYPICAL_REPORT_BYTES, TYPICAL_ANSWER_TOKENS, longest)
        ]
        if not plan.briefs:
            splitting = splitting_agent(plan.lead, plan.most_readers)
            first_hold += splitting.first_hold(asked + LAYOUT_BYTES)
            calls.append((splitting, asked + LAYOUT_BYTES // 2, TYPICAL_LIST_TOKENS, asked + LAYOUT_BYTES))
        expected = sum(agent.expected(size, 1, tokens) for agent, size, tokens, _ in calls)
        lines.append(Line("lead", 1, expected, sum(agent.worst(most) for agent, _, _, most in calls)))
    return lines, first_hold


def _long_run(plan: ResearchPlan) -> int:
    """Between the usual run and the bound: all that may happen does, with tool results and reports of a usual size."""
    assert plan.reader
    asked, count = len(plan.question.encode()), plan.most_readers + plan.most_follow_ups
    reader = reader_agent(plan.reader, plan.contract, plan.max_turns)
    cost = count * reader.expected(asked + BRIEF_BYTES, plan.max_turns, TYPICAL_REPORT_TOKENS)
    if plan.judge:
        cost += count * judging_agent(plan.judge).expected(TYPICAL_REPORT_BYTES, 1, TYPICAL_LIST_TOKENS)
    if plan.lead:
        cost += answering_agent(plan.lead).expected(asked + count * TYPICAL_REPORT_BYTES, 1, TYPICAL_ANSWER_TOKENS)
    if plan.lead and not plan.briefs:
        cost += splitting_agent(plan.lead, plan.most_readers).expected(asked + LAYOUT_BYTES, 1, TYPICAL_LIST_TOKENS)
    return cost


def _who_reads(plan: ResearchPlan) -> str:
    assert plan.reader
    if not plan.lead:
        return f"One reader, {plan.reader.id}, takes the whole question."
    follow_ups = f" Up to {plan.most_follow_ups} more read only if a gap is named." * bool(plan.most_follow_ups)
    return f"The readers are {plan.reader.id} and the lead is {plan.lead.id}.{follow_ups}"
