from pathlib import Path
from typing import Annotated

import typer

from swarmweb.cli.common import Cap, Json


def map_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CSV or JSON Lines.")],
    recipe: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A saved recipe, or a .json or .toml file.")],
    cap: Cap = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every ranked row, as JSON Lines.")] = None,
    json: Json = False,
) -> None:
    """Map-reduce the items in these files."""
    from runs.service.exports import check_export_path, export_results
    from runs.service.quotes import parse_spec
    from runs.service.uploads import import_paths
    from runs.sources.spec_files import read_spec_file
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import launch_and_follow, report

    if out:
        check_export_path(out)
    body = read_spec_file(Path(recipe)) if Path(recipe).suffix else recipe
    dataset = import_paths(first_admin(), files)
    run = launch_and_follow(parse_spec({"kind": "map", "dataset": dataset.id, "recipe": body, "cap_usd": cap}))
    if out:
        export_results(run, out)
    report(run, json)


def run_spec(
    spec_file: Annotated[Path, typer.Argument(metavar="SPEC_FILE", help="JSON or TOML.")], json: Json = False
) -> None:
    """Run any launch spec."""
    from runs.service.quotes import parse_spec
    from runs.sources.spec_files import read_spec_file
    from swarmweb.cli.following import launch_and_follow, report

    report(launch_and_follow(parse_spec(read_spec_file(spec_file))), json)


def resume_run(run_id: Annotated[str, typer.Argument(metavar="RUN_ID")], cap: Cap = None, json: Json = False) -> None:
    """Redo what is missing from a run that stopped."""
    from runs.models import Run
    from runs.refusal import BadInput, parse
    from runs.service import launching
    from swarmweb.cli.following import follow, report

    if (run := Run.objects.filter(id=run_id).first()) is None:
        raise BadInput(f"There is no run “{run_id}”.")
    options = parse(launching.Resume, {"cap_usd": cap})
    report(follow(lambda user, worker_id: launching.resume(user, run, options, worker_id)), json)
