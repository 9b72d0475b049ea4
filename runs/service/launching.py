"""Launch, cancel and resume."""

from django.contrib.auth.models import User
from pydantic import BaseModel

from runs.engine import control
from runs.engine.children import make_ready, storable
from runs.models import Caps, Run, Status
from runs.models.access import require_control
from runs.models.fields import new_id
from runs.money import Dollars, nanos, readable
from runs.refusal import BadInput, Refusal
from runs.service.jobs import record_job, require_resumable
from runs.service.quotes import check_within_job_cap, make_offer
from runs.strategies.swarm import SWARMS, LaunchSpec
from runs.tasks import changing_runs

MAX_KEY_LENGTH = 200


class Resume(BaseModel, extra="allow"):
    """A swarm that has limits of its own, such as a channel's `max_turns`, also takes those."""

    cap_usd: Dollars | None = None


def launch(user: User, spec: LaunchSpec, idempotency_key: str = "", pinned_to: str = "") -> Run:
    """Prices the launch, and queues it only if the caps allow. The same key twice gives the same run."""
    sent = spec.model_dump(mode="json", exclude_unset=True) | {"kind": spec.kind}
    if earlier := _launched_before(user, idempotency_key, sent):
        return earlier
    offer = make_offer(user, spec)
    proposal = offer.accept()
    run_id = new_id()
    with changing_runs() as tx:
        if earlier := _launched_before(user, idempotency_key, sent):
            return earlier
        run = Run.objects.create(
            id=run_id,
            root_run_id=run_id,
            key=idempotency_key or run_id,
            kind=spec.kind,
            role=proposal.role or spec.kind,
            label=storable(proposal.label),
            spec=proposal.plan.model_dump(mode="json"),
            owner=user,
            launch=sent,
            quote=offer.quote.model_dump(mode="json"),
            cap=nanos(offer.quote.cap_usd),
            pinned_to=pinned_to,
        )
        record_job(run, proposal)
        if on_launch := SWARMS[spec.kind].on_launch:
            on_launch(run)
        make_ready(tx, tx.run(run_id))
    return run


def cancel(user: User, run: Run) -> Run:
    """Cancelling a run that has already ended changes nothing."""
    require_control(user, run)
    with changing_runs() as tx:
        stopped = control.halt(tx, run.id, Status.CANCELLED, f"Cancelled by {user.username}.")
    if stopped:
        control.salvage(run.id)
    return Run.objects.get(id=run.id)


def resume(user: User, run: Run, options: Resume, pinned_to: str = "") -> Run:
    """Redoes only what is missing or failed."""
    require_control(user, run)
    if run.parent_run_id:
        raise BadInput(f"A job is resumed from its root, which is {run.root_run_id}.")
    if (cap_usd := options.cap_usd) is not None:
        check_within_job_cap(nanos(cap_usd), Caps.current())
    with changing_runs() as tx:
        run.refresh_from_db()
        if not run.can_resume:
            raise BadInput(f"This run is {run.status}, so there is nothing to resume.")
        require_resumable(run)
        cap = run.cap if cap_usd is None else nanos(cap_usd)
        if cap is not None and cap < run.cost + run.held and cap_usd is not None:
            raise Refusal("cost_cap", f"The cap covers the whole job, which has used {readable(run.cost + run.held)}.")
        if run.kind in SWARMS and (on_resume := SWARMS[run.kind].on_resume):
            on_resume(run, options.model_extra or {})
        elif options.model_extra:
            raise BadInput(f"Resuming this run takes only cap_usd, not {', '.join(options.model_extra)}.")
        control.reopen(tx, run.id, cap, pinned_to)
    return Run.objects.get(id=run.id)


def launched_by_key(user: User, key: str) -> Run | None:
    """The job that this idempotency key has launched already, as after a double click."""
    return Run.objects.filter(parent_run=None, owner=user, key=key).first() if key else None


def _launched_before(user: User, key: str, sent: dict[str, object]) -> Run | None:
    if len(key) > MAX_KEY_LENGTH:
        raise BadInput(f"An idempotency key has at most {MAX_KEY_LENGTH} characters.")
    run = launched_by_key(user, key)
    if run and run.launch != sent:
        raise BadInput(f"This idempotency key already launched run {run.id}, with another spec.")
    return run
