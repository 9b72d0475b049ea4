from pathlib import Path
from typing import Annotated

import typer

from swarmweb.cli.common import Cap, Json


def research(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The project's folder.")],
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="Optional with --preset learn.")] = "",
    model: Annotated[
        str | None, typer.Option(metavar="ALIAS", help="The readers'. Default: cheap, or local if no model is set.")
    ] = None,
    lead: Annotated[str, typer.Option(metavar="ALIAS", help="The lead's model.")] = "smart",
    brief: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="One reader's question. Up to five.")] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="learn or trace.")] = None,
    judge: Annotated[bool, typer.Option("--judge", help="Judge whether each quote supports its claim.")] = False,
    cap: Cap = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the answer and reports there.")] = None,
    json: Json = False,
) -> None:
    """Ask about a folder, and get checked citations."""
    from runs.service.quotes import parse_spec
    from runs.service.reports import check_folder, write_reports
    from runs.sources.projects import folder_project
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import launch_and_follow, report

    if out:
        check_folder(out)
    options = {"model": model, "lead_model": lead, "briefs": brief or [], "preset": preset, "judge": judge}
    project = folder_project(first_admin(), path)
    spec = parse_spec({"kind": "research", "project": project.name, "question": question, "cap_usd": cap, **options})
    run = launch_and_follow(spec)
    if out and run.output:
        write_reports([run], out)
    report(run, json)


def reports(folder: Annotated[Path, typer.Argument(metavar="FOLDER")]) -> None:
    """Export every research answer as Markdown."""
    from runs.service.reports import answered_runs, write_reports
    from swarmweb.accounts.people import first_admin

    typer.echo(f"Wrote {write_reports(answered_runs(first_admin()).iterator(), folder):,} files to {folder}.")
