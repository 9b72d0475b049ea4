"""The one quote: what a launch should cost, and whether the caps allow it."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from pydantic import BaseModel

from runs.hooks import QUOTE_ADVICE
from runs.models import Budget, Caps
from runs.models.access import require_member
from runs.models.budget import budget_ids, budget_name, when_it_can_go_on
from runs.money import Dollars, dollars, nanos, readable
from runs.refusal import BadInput, Refusal, parse
from runs.strategies.swarm import SWARMS, LaunchSpec, Line, Proposal


class Advice(BaseModel):
    """Something to know before launching, with the page that says more."""

    text: str
    url: str
    warning: bool = False


class QuotedSaving(BaseModel):
    way: str
    title: str
    items: int
    usd: Dollars


class Quote(BaseModel):
    expected_usd: Dollars | None = None
    worst_usd: Dollars | None = None
    cap_usd: Dollars
    children: int = 0
    pages: int = 0
    allowed: bool = True
    code: str | None = None
    reason: str = ""
    arithmetic: str = ""
    notes: list[str] = []
    savings: list[QuotedSaving] = []
    advice: list[Advice] = []


@dataclass(frozen=True)
class Offer:
    quote: Quote
    proposal: Proposal | None

    def accept(self) -> Proposal:
        if self.quote.code or self.proposal is None:
            raise Refusal(self.quote.code or "bad_input", self.quote.reason)
        return self.proposal


def parse_spec(data: Any) -> LaunchSpec:
    kind = data.get("kind") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in SWARMS:
        raise BadInput(f"A launch spec is an object whose “kind” is one of: {', '.join(SWARMS)}.")
    return parse(SWARMS[kind].spec, data)


def make_offer(user: User, spec: LaunchSpec) -> Offer:
    """Bad input raises. Any other refusal is part of the quote, beside the figures that led to it."""
    require_member(user)
    caps = Caps.current()
    quote = Quote(cap_usd=caps.job_usd if spec.cap_usd is None else spec.cap_usd)
    proposal = None
    try:
        proposal = SWARMS[spec.kind].quote(spec, user, caps)
        quote.expected_usd, quote.worst_usd = dollars(proposal.expected), dollars(proposal.worst)
        quote.children, quote.pages, quote.notes = proposal.children, proposal.pages, list(proposal.notes)
        quote.arithmetic = _arithmetic(proposal)
        quote.savings = [
            QuotedSaving(way=each.way, title=each.title, items=each.items, usd=dollars(max(each.amount, 0)))
            for each in proposal.savings
        ]
        quote.advice = QUOTE_ADVICE.collect(user, proposal)
        caps.require_allowed(proposal.models)
        if proposal.first_hold:
            caps.require_spending()
        _check_job_cap(proposal, nanos(quote.cap_usd), caps)
        quote.notes += _check_shared_budgets(proposal, user, caps)
    except BadInput:
        raise
    except Refusal as refusal:
        quote.allowed, quote.code, quote.reason = False, refusal.code, refusal.detail
    return Offer(quote, proposal)


def check_within_job_cap(cap: int, caps: Caps) -> None:
    if cap > nanos(caps.job_usd):
        raise Refusal(
            "cost_cap",
            f"A cap of {readable(cap)} is above the {readable(nanos(caps.job_usd))} that one job may have. "
            "An admin can raise that under Caps.",
        )


def _check_job_cap(proposal: Proposal, cap: int, caps: Caps) -> None:
    check_within_job_cap(cap, caps)
    needed = _round_up(max(proposal.expected, proposal.first_hold))
    enough = f"a cap of {readable(needed)}"
    if needed > nanos(caps.job_usd):
        enough += " (which an admin would first have to allow, under Caps)"
    if proposal.expected > cap:
        first = proposal.lines[0]
        fitting = (cap - proposal.expected + first.expected) * first.count // max(first.expected, 1)
        shorter = f"{_counted(fitting, first.name)} would fit, or " if fitting > 0 else ""
        raise Refusal(
            "cost_cap",
            f"{_arithmetic(proposal)}, which is over the cap of {readable(cap)}. "
            + (f"{shorter}{enough} would cover all." if shorter else f"It needs {enough}."),
        )
    if proposal.first_hold > cap:
        raise Refusal(
            "cost_cap",
            f"Each call is held at the most it could cost, and a first call needs {readable(proposal.first_hold)}, "
            f"which is over the cap of {readable(cap)}. It needs {enough}.",
        )


def _check_shared_budgets(proposal: Proposal, user: User, caps: Caps) -> list[str]:
    today = timezone.now().date()
    ids = budget_ids(user.id, today)
    spent = dict(Budget.objects.filter(id__in=ids).values_list("id", "spent"))
    warnings = []
    for budget_id in ids:
        cap = caps.for_budget(budget_id)
        left = max(cap - spent.get(budget_id, 0), 0)
        state = f"Only {readable(left)} is left of {budget_name(budget_id)} ({readable(cap)})"
        if proposal.first_hold > left:
            later = when_it_can_go_on(budget_id, today, cap, proposal.first_hold)
            raise Refusal("cost_cap", f"{state}, and a first call needs {readable(proposal.first_hold)}. {later}")
        if proposal.expected > left:
            warnings.append(f"{state}, so this job will probably stop early.")
    return warnings


def _arithmetic(proposal: Proposal) -> str:
    return f"{' + '.join(map(_term, proposal.lines))} = {readable(proposal.expected)}"


def _term(line: Line) -> str:
    if line.count == 1:
        return f"{readable(line.expected)} {line.name}"
    return f"{_counted(line.count, line.name)} × {readable(line.expected // max(line.count, 1))}"


def _counted(count: int, name: str) -> str:
    return f"{count:,} {name}{'s' * (count != 1)}"


def _round_up(amount: int) -> int:
    """To the digits that are shown, so that typing the suggested cap is enough."""
    unit = min(10 ** max(len(str(amount)) - 3, 0), nanos("0.01"))
    return -(-amount // unit) * unit
