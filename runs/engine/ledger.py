"""Holds and settlements. A call is sent only after its hold has committed, which is why a cap holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from runs.engine.lease import Lease
from runs.engine.switch import pause_if_switched_off
from runs.engine.tally import Charge, add_to_spend
from runs.engine.transaction import Transaction
from runs.llm.prices import Usage
from runs.models import CapAlert, Span, SpanState
from runs.models.alert import FULL, threshold
from runs.models.budget import budget_ids, budget_name, when_it_can_go_on
from runs.models.bulk import Row
from runs.money import readable


class Answer(Enum):
    HELD = auto()
    WAIT = auto()  # Only the holds of calls under way are in the way.
    REFUSED = auto()  # Money already spent is in the way.


@dataclass(slots=True)
class Hold:
    """One attempt's claim on every budget above its run. `hold` fills in the fields after `headroom`."""

    key: str
    attempt: int
    amount: int
    headroom: int = 0
    day: date = date.min
    refusal: str = ""
    model: str = ""
    prompt_id: str | None = None


@dataclass(frozen=True, slots=True)
class Settlement:
    state: str
    cost: int = 0
    usage: Usage | None = None
    reply: str | None = None
    error: str = ""
    final: bool = False


@dataclass(slots=True)
class Limit:
    name: str
    cap: int
    unspent: int
    held: int
    budget_id: str = ""  # Of a day or a month.
    kept_back: int = 0  # Not spent, yet not part of `unspent`.


def limits(tx: Transaction, run_id: str) -> Iterator[Limit]:
    """Every cap above a run, less what its ancestors keep back for themselves."""
    runs = tx.lineage(run_id)
    kept_back = 0
    for run in runs:
        if run.id != run_id:
            kept_back += run.reserve
        if run.cap is not None:
            name = "its share" if run.parent_run_id else "the job's cap"
            yield Limit(name, run.cap, run.cap - kept_back - run.cost, run.held, kept_back=kept_back)
    for budget in tx.budgets(budget_ids(runs[-1].owner_id, tx.today)):
        yield Limit(budget_name(budget.id), budget.cap, budget.cap - budget.spent, budget.held, budget.id)


def hold(tx: Transaction, lease: Lease, wanted: Hold, span: Row) -> Answer:
    """Adds the hold to every budget above the run, or to none. `span` is the call's own columns."""
    run = lease.require(tx)
    needed = wanted.amount + wanted.headroom
    if needed:
        pause_if_switched_off(tx, run.id)
    row = {"run_id": run.id, "key": wanted.key, "attempt": wanted.attempt, "epoch": run.resumes, "started_at": tx.stamp}
    answer = Answer.HELD
    for limit in limits(tx, run.id) if needed else ():
        if needed > limit.unspent:
            wanted.refusal = (
                f"Stopped at {limit.name} of {readable(limit.cap)}: the next call could cost "
                f"{readable(needed)}, and {readable(max(limit.unspent, 0))} is left."
            )
            if (kept := limit.kept_back + min(limit.unspent, 0)) > 0:
                wanted.refusal += f" Another {readable(kept)} is kept back for later steps, such as the final answer."
            if limit.budget_id:
                wanted.refusal += " " + when_it_can_go_on(limit.budget_id, tx.today, limit.cap, needed)
                CapAlert.raise_once(limit.budget_id, limit.cap, limit.cap - limit.unspent, FULL)
            refusal = {"kind": "budget", "state": SpanState.REFUSED.value, "error": wanted.refusal, "final": True}
            tx.new_spans.append(row | refusal | {"finished_at": tx.stamp})
            return Answer.REFUSED
        if needed > limit.unspent - limit.held:
            answer = Answer.WAIT
    if answer is Answer.HELD:
        wanted.day, wanted.model, wanted.prompt_id = tx.today, span["model"], span["prompt_id"]
        _move(tx, run.id, wanted.day, held=wanted.amount)
        tx.new_spans.append(row | span | {"kind": "model", "state": SpanState.HELD.value, "hold": wanted.amount})
    return answer


def settle(tx: Transaction, lease: Lease, held: Hold, result: Settlement) -> None:
    """Stores the reply and its cost and releases the hold. A reply that was paid for is kept, lease or no lease."""
    unconfirmed = result.cost if result.state == SpanState.UNCONFIRMED else 0
    if lease.is_ours(tx):
        _charge(tx, lease.run_id, held, held.amount, result.cost, unconfirmed, result.usage)
        if (run := tx.run(lease.run_id)).deaths:
            tx.set(run, deaths=0)
    else:
        # The sweep may have charged the whole hold by now; the true cost then replaces that charge.
        tx.flush()
        span = Span.objects.only("state", "cost").get(run_id=lease.run_id, key=held.key, attempt=held.attempt)
        still_held = held.amount if span.state == SpanState.HELD else 0
        _charge(tx, lease.run_id, held, still_held, result.cost - span.cost, unconfirmed - span.cost, result.usage)
    _close_span(tx, lease.run_id, held, result)


def close(tx: Transaction, run_id: str, held: Hold, result: Settlement) -> None:
    """Settles a span that is known to be still held, for a run that nobody is executing."""
    unconfirmed = result.cost * (result.state == SpanState.UNCONFIRMED)
    _charge(tx, run_id, held, held.amount, result.cost, unconfirmed, result.usage)
    _close_span(tx, run_id, held, result)


def overrun(cost: int, held: int) -> str:
    return (
        f"A call cost {readable(cost)}, more than the {readable(held)} held for it, "
        "so the cap could no longer be trusted. Check the model's price and the server's token counts."
    )


def charge_abandoned(tx: Transaction, run_ids: list[str]) -> None:
    """Nobody knows whether a dead worker's calls were billed, so each costs its whole hold. A batch lives on."""
    tx.flush()
    spans = Span.objects.filter(run_id__in=run_ids, finished_at=None, batch=None).only(
        "run_id", "key", "attempt", "hold", "started_at"
    )
    for span in spans:
        lost = Settlement(SpanState.UNCONFIRMED, span.hold, error="The worker stopped before the reply was recorded")
        close(tx, span.run_id, Hold(span.key, span.attempt, span.hold, day=span.started_at.date()), lost)
    tx.flush()


def _charge(
    tx: Transaction, run_id: str, held: Hold, released: int, spent: int, unconfirmed: int, usage: Usage | None
) -> None:
    _move(tx, run_id, held.day, -released, spent, unconfirmed)
    if spent or usage:
        call = (run_id, held.key, held.attempt, held.day, held.model, held.prompt_id)
        tx.at_flush[add_to_spend].append(Charge(*call, spent, unconfirmed, usage))


def _move(tx: Transaction, run_id: str, day: date, held: int, spent: int = 0, unconfirmed: int = 0) -> None:
    runs = tx.lineage(run_id)
    for run in runs:
        tx.set(run, held=run.held + held, cost=run.cost + spent, unconfirmed=run.unconfirmed + unconfirmed)
    for budget in tx.budgets(budget_ids(runs[-1].owner_id, day)):
        budget.held += held
        budget.spent += spent
        if spent and (percent := threshold(budget.spent, budget.cap)) > threshold(budget.spent - spent, budget.cap):
            CapAlert.raise_once(budget.id, budget.cap, budget.spent, percent)


def _close_span(tx: Transaction, run_id: str, held: Hold, result: Settlement) -> None:
    usage = result.usage or Usage()
    tx.changed_spans.append(
        {
            "run_id": run_id,
            "key": held.key,
            "attempt": held.attempt,
            "state": str(result.state),
            "final": result.final,
            "error": result.error,
            "reply": result.reply,
            "cost": result.cost,
            "input_tokens": usage.input,
            "output_tokens": usage.output,
            "cache_read_tokens": usage.cache_read,
            "cache_write_tokens": usage.cache_write,
            "cache_write_1h_tokens": usage.cache_write_1h,
            "web_searches": usage.web_searches,
            "finished_at": tx.stamp,
        }
    )
