from pathlib import Path
from typing import Annotated

import typer

from swarmweb.cli.common import Cap, Json


def map_files(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="CSV, xlsx, JSON, documents, or a zip or folder of them.")
    ],
    recipe: Annotated[
        str,
        typer.Option(metavar="NAME_OR_FILE", help="A saved recipe, such as triage-rules, or a .json or .toml file."),
    ],
    cap: Cap = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every row as .csv, .xlsx or .jsonl.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="Default: guessed. '' numbers rows.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME", help="What a worker sees. Repeatable.")] = None,
    batch: Annotated[bool, typer.Option("--batch", help="No hurry: half price, in up to a day.")] = False,
    reuse: Annotated[bool, typer.Option(help="Take earlier answers for items that have not changed.")] = True,
    json: Json = False,
) -> None:
    """Map-reduce the items in these files."""
    from runs.service.exports import check_export_path
    from runs.service.quotes import parse_spec
    from swarmweb.cli.following import launch_and_follow, report
    from swarmweb.cli.map_files import read_items, read_recipe, write_results

    if out:
        check_export_path(out, files)
    spec = {"kind": "map", "recipe": read_recipe(recipe, Path()), "cap_usd": cap, "batch": batch, "reuse": reuse}
    run = launch_and_follow(parse_spec(spec | {"dataset": read_items(files, id_column), "columns": column or []}))
    if out and run.output:
        write_results(run, out)
    report(run, json)


def run_spec(
    spec_file: Annotated[Path, typer.Argument(metavar="SPEC_FILE", help="JSON or TOML.")], json: Json = False
) -> None:
    """Run any launch spec."""
    from runs.service.quotes import parse_spec
    from runs.sources.spec_files import read_spec_file
    from swarmweb.cli.following import launch_and_follow, report
    from swarmweb.cli.map_files import with_files_read

    report(launch_and_follow(parse_spec(with_files_read(read_spec_file(spec_file), spec_file.parent))), json)


def resume_run(run_id: Annotated[str, typer.Argument(metavar="RUN_ID")], cap: Cap = None, json: Json = False) -> None:
    """Redo what is missing from a run that stopped."""
    from runs.refusal import parse
    from runs.service import launching
    from swarmweb.cli.following import find_run, follow, report

    run = find_run(run_id)
    options = parse(launching.Resume, {"cap_usd": cap})
    report(follow(lambda user, worker_id: launching.resume(user, run, options, worker_id)), json)
