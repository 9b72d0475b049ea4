"""Swarms that answer a question. The sequential pass is the swarm's single-agent form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from pydantic import BaseModel

from evals.models import Suite
from evals.scoring.checks import has_right_file, mentions_all, same
from evals.scoring.report import Fields, Try
from evals.specs import GoldenSpec, Variant
from evals.subjects.subject import Setup, Shape
from runs.models import Caps, Item, Run, Status
from runs.refusal import BadInput, parse
from runs.sources.datasets import as_text, find_column
from runs.strategies.planner.plan import Assignment
from runs.strategies.roles.plan import RolesPlan
from runs.strategies.swarm import SWARMS, LaunchSpec, Line, Proposal

MAX_QUESTIONS = 500
FILES_KEPT = 100
TEXT_KEPT = 50_000
QUESTION_COLUMNS = ("question", "task", "prompt", "text")
TEXTS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {"type": "object", "properties": {"files": TEXTS, "mentions": TEXTS}}


@dataclass(frozen=True)
class Form:
    asks: str  # The launch spec's field for the question.
    single: str  # Its switch for the single-agent form.
    fixed: dict[str, Any] = field(default_factory=dict)


FORMS = {
    "research": Form("question", "single_reader"),
    # A repeat must not recall what an earlier one learnt.
    "roles": Form("task", "single_agent", {"learn": False}),
    "agent": Form("input", "single_agent"),
}


class Question(BaseModel):
    item_id: str
    label: str
    plan: Any


class QuestionsPlan(BaseModel):
    kind: str
    texts: dict[str, str]
    deterministic: bool
    single: bool
    questions: list[Question]


class Questions:
    child_kind = "questions"
    noun = "question"

    def check(self, suite: Suite, user: User) -> None:
        if suite.dataset.count > MAX_QUESTIONS:
            raise BadInput(f"A suite has at most {MAX_QUESTIONS} questions, and this has {suite.dataset.count:,}.")
        for item in suite.dataset.items.all():
            _spec(suite, item, {})

    def shape(self, suite: Suite) -> Shape:
        return Shape(SCHEMA, ["files", "mentions"])

    def swarm_pass(self, suite: Suite, variant: Variant, user: User, caps: Caps) -> Proposal:
        if variant.recipe or variant.instructions:
            raise BadInput("Only a map has a recipe and instructions to vary. Vary the model, or use “single”.")
        changes: dict[str, Any] = {"model": variant.model} if variant.model else {}
        if variant.single:
            changes |= {FORMS[suite.kind].single: True}
        items = list(suite.dataset.items.all())
        each = [SWARMS[suite.kind].quote(_spec(suite, item, changes), user, caps) for item in items]
        models = sorted(set().union(*(proposal.models for proposal in each)))
        options = (f"{name}: {as_text(value)}" for name, value in (suite.spec | changes).items())
        plan = QuestionsPlan(
            kind=suite.kind,
            texts={"Model": ", ".join(models) or "the extractive reader", "Options": "\n".join(sorted(options))}
            | _prompts(each[0].plan),
            deterministic=not models,
            single=variant.single,
            questions=[
                Question(item_id=item.item_id, label=proposal.label, plan=proposal.plan)
                for item, proposal in zip(items, each, strict=True)
            ],
        )
        return Proposal(
            label=suite.name,
            plan=plan,
            lines=[Line("question", len(each), sum(one.expected for one in each), sum(one.worst for one in each))],
            first_hold=max(proposal.first_hold for proposal in each),
            children=sum(proposal.children for proposal in each),
            reads=[suite.dataset, *each[0].reads],
            recipe=each[0].recipe,
        )

    def sequential_pass(self, suite: Suite, spec: GoldenSpec, user: User, caps: Caps) -> Proposal:
        return self.swarm_pass(
            suite, Variant(model=spec.model, instructions=spec.instructions, single=True), user, caps
        )

    def setup(self, plan: Any) -> Setup:
        plan = QuestionsPlan.model_validate(plan)
        return Setup(texts=plan.texts, deterministic=plan.deterministic, single=plan.single)

    def tries(self, run: Run) -> Iterator[tuple[str, Try]]:
        for child in run.children.defer("spec").order_by("position").iterator():
            yield child.item_id or "", Try(*self.answer_of(child), child.position, 0, child.id, child.cost)

    def answer_of(self, child: Run) -> tuple[str, Fields | None]:
        if child.status == Status.DONE and isinstance(child.output, dict):
            return "done", answer_fields(child.output)
        return "dropped" if child.cost > child.unconfirmed else "missing", None

    def as_label(self, fields: Fields) -> Fields:
        """The right files are those that the careful answer cites, or else the one that it ranks first."""
        files = fields["cited_files"] or fields["files"][:1]
        return {"files": files} if files else {}

    def check_for(self, name: str, top: int) -> Callable[[Any, Any], bool]:
        checks: dict[str, Callable[[Any, Any], bool]] = {
            "files": partial(has_right_file, first=top),
            "mentions": mentions_all,
        }
        return checks.get(name, same)


def answer_fields(output: dict[str, Any]) -> Fields:
    """What is scored of an answer. An agent's output has a schema of its own, so any part may be absent."""
    cited = _citations(output.get("claims"))
    files = output.get("files")
    shown = {name: part for name, part in output.items() if name not in ("rejected_claims", "files", "gaps")}
    return {
        "answered": True,
        "files": [as_text(path) for path in files[:FILES_KEPT]] if isinstance(files, list) else [],
        "mentions": "\n".join(_texts(output.get("answer") or shown))[:TEXT_KEPT],
        "cited_files": list(dict.fromkeys(cited)),
        "cited": len(cited),
        "rejected": len(_citations(output.get("rejected_claims"))),
    }


def question_text(fields: Fields) -> str:
    column = next(filter(None, (find_column(name, fields) for name in QUESTION_COLUMNS)), None)
    return as_text(fields[column]) if column else ""


def _spec(suite: Suite, item: Item, changes: dict[str, Any]) -> LaunchSpec:
    asked: Any = question_text(item.fields)
    if suite.kind == "agent":
        others = {suite.dataset.id_column, *(find_column(name, item.fields) for name in ("files", "mentions"))}
        given = {"question" if name == "text" else name: item.fields[name] for name in item.fields.keys() - others}
        asked = suite.spec.get("input", {}) | dict(sorted(given.items()))
    elif not asked.strip():
        raise BadInput(f"Row “{item.item_id}” has no question. Name its column one of: {', '.join(QUESTION_COLUMNS)}.")
    form = FORMS[suite.kind]
    return parse(SWARMS[suite.kind].spec, suite.spec | changes | form.fixed | {form.asks: asked})


def _prompts(plan: BaseModel) -> dict[str, str]:
    """The prompts that people can edit, for the diff against the baseline."""
    if isinstance(plan, Assignment) and plan.team:
        return {f"Prompt of {name}": member.spec.system_prompt for name, member in plan.team.members.items()}
    if isinstance(plan, RolesPlan):
        return {f"Brief of {role.title}": role.brief for role in plan.studies[0].roles}
    return {}


def _citations(claims: Any) -> list[str]:
    listed = (claim.get("citations") for claim in claims if isinstance(claim, dict)) if isinstance(claims, list) else ()
    return [
        as_text(citation.get("path") or citation.get("url"))
        for citations in listed
        if isinstance(citations, list)
        for citation in citations
        if isinstance(citation, dict)
    ]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        yield as_text(value)
