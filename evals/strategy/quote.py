"""The price of an evaluation is that of its passes. Scoring is free."""

from django.contrib.auth.models import User

from evals.access import find_suite, require_curator, sources_of, visible_evaluations
from evals.models import Evaluation, Suite
from evals.plans import Entry, EvalPlan, GoldenPlan
from evals.scoring.report import MOST_RECHECKED, RECHECK_TRIES, Gates
from evals.specs import EvalSpec, GoldenSpec
from evals.store.goldens import draft_for
from evals.subjects import subject_of
from evals.subjects.subject import Setup
from runs.models import Caps, Run, Status
from runs.models.access import visible_runs
from runs.money import dollars
from runs.refusal import BadInput
from runs.strategies.swarm import Line, Proposal


def quote_evaluation(spec: EvalSpec, user: User, caps: Caps) -> Proposal:
    suite = find_suite(user, spec.suite)
    if (golden := suite.golden) is None:
        raise BadInput("This suite has no approved golden yet. Run a sequential pass or import labels, and approve it.")
    if suite.min_top_overlap is not None and not golden.sort:
        raise BadInput(
            "The suite sets a floor on top-N overlap, but its golden has no ranking to check it by. "
            "Label the fields that reduce sorts by, or take the floor away."
        )
    subject, repeats = subject_of(suite.kind), spec.repeats or suite.repeats
    baseline = _scored(user, suite, spec.against) if spec.against else suite.baseline if spec.use_baseline else None
    passes = [] if spec.finished else [subject.swarm_pass(suite, variant, user, caps) for variant in spec.variants]
    entries = [
        Entry(variant=variant.title, setup=_with_items(subject.setup(proposal.plan), suite), plan=proposal.plan)
        for variant, proposal in zip(spec.variants, passes, strict=False)
    ]
    earlier = [baseline.run_id] if baseline else []
    if spec.finished:
        entry, run_id = _finished(user, suite, spec.finished)
        entries, earlier = [entry], [*earlier, run_id]
    ceiling = None if suite.max_cost is None else dollars(suite.max_cost)
    lines = [
        Line(f"{entry.variant} {subject.noun}".strip(), count, repeats * proposal.expected, repeats * proposal.worst)
        for entry, proposal in zip(entries, passes, strict=False)
        for count in [repeats * suite.dataset.count]
    ]
    notes = [f"{repeats} repeats, one after another. None reuses a stored answer."] * (repeats > 1 and bool(passes))
    scoring = Line("scoring", 1, 0, 0)
    if repeats > 1 and (baseline or len(passes) > 1) and any(proposal.models for proposal in passes):
        share = min(MOST_RECHECKED / suite.dataset.count, 1)
        scoring = Line("scoring", 1, 0, round(RECHECK_TRIES * share * sum(proposal.worst for proposal in passes)))
        notes.append(f"Any {subject.noun} that starts to fail every repeat gets up to {RECHECK_TRIES} more tries.")
    return Proposal(
        label=f"{'Comparison in' if spec.finished else 'Evaluation of'} {suite.name}",
        plan=EvalPlan(
            suite=suite.id,
            kind=suite.kind,
            dataset=suite.dataset_id,
            golden=golden.id,
            baseline=baseline.id if baseline else None,
            gates=Gates(top=suite.top, min_top_overlap=suite.min_top_overlap, max_cost_usd=ceiling),
            repeats=repeats,
            entries=entries,
        ),
        lines=[*lines, scoring],
        first_hold=max((proposal.first_hold for proposal in passes), default=0),
        children=repeats * sum(proposal.children for proposal in passes),
        notes=notes,
        reads=[
            *sources_of(suite),
            *(source for proposal in passes for source in proposal.reads),
            *(Run(root_run_id=run_id) for run_id in earlier if run_id),
        ],
        recipe=suite.recipe_name,
    )


def quote_golden(spec: GoldenSpec, user: User, caps: Caps) -> Proposal:
    suite = find_suite(user, spec.suite)
    require_curator(user, suite)
    subject = subject_of(suite.kind)
    careful = subject.sequential_pass(suite, spec, user, caps)
    worker = subject.setup(careful.plan).texts["Model"]
    return Proposal(
        label=f"Sequential pass for {suite.name}",
        plan=GoldenPlan(kind=suite.kind, draft=draft_for(suite, f"A sequential pass by {worker}"), plan=careful.plan),
        lines=[Line(subject.noun, suite.dataset.count, careful.expected, careful.worst)],
        first_hold=careful.first_hold,
        children=careful.children,
        notes=[f"One worker, {worker}, takes one {subject.noun} at a time. You review its labels before they count."],
        reads=[*careful.reads, *sources_of(suite)],
        recipe=suite.recipe_name,
    )


def _with_items(setup: Setup, suite: Suite) -> Setup:
    items = f"{suite.dataset.count:,} items, fingerprint {suite.items_digest[:8]}"
    return setup.model_copy(update={"texts": setup.texts | {"Items": items}})


def _scored(user: User, suite: Suite, evaluation_id: str) -> Evaluation:
    evaluation = visible_evaluations(user).filter(suite=suite, id=evaluation_id).first()
    if evaluation is None or not evaluation.is_scored:
        raise BadInput(f"This suite has no scored evaluation “{evaluation_id}”.")
    return evaluation


def _finished(user: User, suite: Suite, earlier_id: str) -> tuple[Entry, str | None]:
    """The entry, and the root run whose restrictions it inherits."""
    run = visible_runs(user).filter(id=earlier_id, kind="map").first()
    if run is None:
        earlier = _scored(user, suite, earlier_id)
        setup = Setup.model_validate(earlier.setup)
        return Entry(variant=f"Rescored: {earlier}"[:100], setup=setup, earlier_evaluation=earlier.id), earlier.run_id
    if suite.kind != "map" or run.status != Status.DONE:
        raise BadInput("Only a map run that is done can be scored, and only in a suite of maps.")
    setup = subject_of("map").setup(run.spec)
    setup = _with_items(setup, suite) if run.spec["dataset"] == suite.dataset_id else setup
    return Entry(variant=f"Run {run.id}"[:100], setup=setup, earlier_run=run.id), run.root_run_id
