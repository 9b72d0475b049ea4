import shutil
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from swarmweb.cli.common import REFUSED, Cap

EXIT_CODES = {"pass": 0, "regression": 1}


def evaluate(
    suite_file: Annotated[Path, typer.Argument(metavar="SUITE_FILE", help="JSON or TOML.")],
    save_baseline: Annotated[bool, typer.Option("--save-baseline", help="Make this result the baseline.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a JUnit report.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a Markdown summary.")] = None,
    recipe: Annotated[Path | None, typer.Option(metavar="FILE", help="Use this in place of the suite's.")] = None,
    model: Annotated[list[str] | None, typer.Option(metavar="ALIAS", help="Also try this model. Repeatable.")] = None,
    cap: Cap = None,
    json: Annotated[bool, typer.Option("--json", help="Print the evaluation alone on stdout.")] = False,
) -> None:
    """Score a swarm against its golden. Exits 0 for a pass, 1 for a regression, 2 if it could not evaluate."""
    from evals.models import Evaluation
    from evals.service import evaluations, reports
    from evals.service.baseline_files import baseline_lines
    from evals.service.shapes import EvaluationOut
    from evals.service.suite_files import load_suite
    from evals.specs import EvalSpec
    from runs.refusal import Refusal, parse
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import launch_and_follow, say

    try:
        user = first_admin()
        loaded = load_suite(user, suite_file, recipe, new_baseline=save_baseline)
        variants = [*loaded.variants, *({"model": name} for name in model or ())]
        spec = parse(EvalSpec, {"suite": loaded.suite.id, "variants": variants, "cap_usd": cap})
        evaluation = Evaluation.objects.get(id=launch_and_follow(spec).id)
        if json:
            typer.echo(EvaluationOut.of(evaluation).model_dump_json())
        say(reports.as_terminal_text(evaluation), err=json)
        if junit:
            _write(junit, reports.as_junit(evaluation))
        if markdown:
            _write(markdown, reports.as_markdown(evaluation))
        if not loaded.baseline_path:
            say("The suite file names no baseline, so no fall in accuracy can fail it.", err=True)
        elif save_baseline and evaluation.is_scored:
            _write(loaded.baseline_path, "".join(baseline_lines(evaluations.accept(user, evaluation))))
            say(f"Saved the baseline in {loaded.baseline_path}. Commit it beside the suite.", err=True)
    except Refusal as refusal:
        # An earlier build's reports must not stand for this one's.
        for path, text in ((junit, reports.refusal_as_junit), (markdown, reports.refusal_as_markdown)):
            if path:
                with suppress(Refusal):
                    _write(path, text(suite_file.name, refusal))
        raise
    except Exception:
        # Python's own exit code for a crash is 1, which a build would read as a regression.
        traceback.print_exc()
        raise typer.Exit(REFUSED) from None
    raise typer.Exit(EXIT_CODES.get(evaluation.state, REFUSED))


def copy_example(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder.")]) -> None:
    """Copy the example suite, which needs no key."""
    from evals.service.suite_files import EXAMPLE
    from runs.refusal import BadInput

    try:
        shutil.copytree(EXAMPLE, folder)
    except FileExistsError:
        raise BadInput(f"{folder} exists already. Name a new folder.") from None
    except OSError as error:
        raise BadInput(f"Cannot make {folder}: {error.strerror}.") from None
    typer.echo(f"A pass:       swarmweb eval {folder / 'suite.toml'}")
    typer.echo(f"A regression: swarmweb eval {folder / 'suite.toml'} --recipe {folder / 'careless.toml'}")


def _write(path: Path, text: str) -> None:
    from runs.refusal import BadInput

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
