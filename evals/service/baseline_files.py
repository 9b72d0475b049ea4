"""A baseline as a file to commit: every item's answers, and the golden's reduce and ranking as they were."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from evals.models import Case, Evaluation, Golden
from evals.scoring.report import Fields
from evals.service.goldens import Frozen
from evals.specs import MAX_REPEATS
from evals.store.bulk import insert_in_chunks
from evals.store.goldens import frozen_ranking
from evals.subjects.subject import Setup
from runs.llm.prompt import fingerprint
from runs.models.fields import to_json
from runs.money import Dollars, dollars, nanos
from runs.refusal import BadInput, describe_errors
from runs.sources.item_files import check_size

Place = Annotated[int, Field(ge=0, lt=2**31)]
ItemId = Annotated[str, StringConstraints(max_length=300, pattern=r"^[^\x00]*$")]
Answer = tuple[Literal["done", "dropped", "missing"], Fields | None, Place, Place]


class Header(BaseModel):
    format: Literal[1] = 1
    suite: str
    summary: str
    setup: Setup
    misplaced: Place
    cost_usd: Dollars
    seconds: float = Field(ge=0, allow_inf_nan=False)
    golden: Frozen


class BaselineFile(Header):
    answers: dict[ItemId, list[Answer]]

    @model_validator(mode="after")
    def _repeats_agree(self) -> Self:
        counts = {len(tries) for tries in self.answers.values()}
        if len(counts) != 1 or not 0 < counts.pop() <= MAX_REPEATS:
            raise ValueError("every item needs one answer for each repeat")
        return self


def baseline_lines(evaluation: Evaluation) -> Iterator[str]:
    """JSON with one item on each line, so that a change reads well in a diff."""
    if not evaluation.is_scored:
        raise BadInput("Only an evaluation that was scored can be a baseline.")
    golden = evaluation.golden
    header = Header(
        suite=evaluation.suite.name,
        summary=evaluation.summary,
        setup=evaluation.setup,
        misplaced=evaluation.misplaced,
        cost_usd=dollars(evaluation.pass_cost),
        seconds=round(evaluation.pass_seconds, 3),
        golden=Frozen(
            digest=golden.digest,
            items_digest=golden.items_digest,
            compared=golden.compared,
            sort=golden.sort,
            order=golden.order,
            ranking=frozen_ranking(golden),
        ),
    )
    yield "{\n"
    yield from (f" {to_json(name)}: {to_json(value)},\n" for name, value in header.model_dump(mode="json").items())
    yield ' "answers": {'
    cases = evaluation.cases.order_by("item_id").values_list("item_id", "tries")
    for number, (item_id, tries) in enumerate(cases.iterator()):
        yield f"{',' * bool(number)}\n  {to_json(item_id)}: {to_json([tried[:4] for tried in tries])}"
    yield "\n }\n}\n"


def read_baseline(path: Path) -> BaselineFile:
    try:
        check_size(path.stat().st_size)
        return BaselineFile.model_validate_json(path.read_text("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"Cannot read {path.name}: {error.strerror}.") from None
    except (ValidationError, UnicodeDecodeError) as error:
        cause = describe_errors(error.errors()[:3]) if isinstance(error, ValidationError) else "it is not UTF-8."
        raise BadInput(f"{path.name} is not a baseline: {cause} Write it again with --save-baseline.") from None


def store_baseline(golden: Golden, file: BaselineFile, name: str) -> Evaluation:
    """The same file, for the same golden, is stored once."""
    evaluation, _ = Evaluation.objects.get_or_create(
        id="file-" + fingerprint(f"{golden.id}{file.model_dump_json()}".encode()),
        defaults={
            "suite_id": golden.suite_id,
            "golden": golden,
            "variant": name[:100],
            "is_comparison": True,
            "setup": file.setup.model_dump(),
            "summary": f"A baseline read from {name}, which says: {file.summary}".replace("\0", ""),
            "deterministic": file.setup.deterministic,
            "misplaced": file.misplaced,
            "pass_cost": nanos(file.cost_usd),
            "pass_seconds": file.seconds,
        },
    )
    if not evaluation.verdict:
        blank = {"evaluation_id": evaluation.id, "cause": "", "change": ""}
        answers = enumerate(file.answers.items())
        insert_in_chunks(
            Case, (blank | {"place": n, "item_id": key, "tries": to_json(tries)} for n, (key, tries) in answers)
        )
        evaluation.verdict = "pass"
        evaluation.save(update_fields=["verdict"])
    return evaluation
