import time
from typing import TYPE_CHECKING, Annotated

import typer

from swarmweb.cli.common import Cap

if TYPE_CHECKING:
    from runs.models import Run
    from runs.service.doctor import Finding

MARKS = {"pass": "ok", "note": "note", "failed": "FAILED", "skipped": "-"}
POLL_SECONDS = 0.1


def doctor(
    calls: Annotated[bool, typer.Option("--calls", help="Also try each API feature with a tiny, paid call.")] = False,
    feature: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Try only reply, schema, tools, cache, web or batch. Repeatable."),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="ALIAS", help="Default: cheap and smart. Repeatable.")
    ] = None,
    cap: Cap = None,
) -> None:
    """Check the set-up and, if asked, the provider."""
    from runs.llm.provider import configured_provider
    from runs.service.doctor import examine_setup

    findings = examine_setup()
    for finding in findings:
        _show(finding)
    healthy = all(finding.state != "failed" for finding in findings)
    if calls or feature or model:
        typer.echo()
        healthy &= _try_provider({"features": feature or [], "cap_usd": cap} | ({"models": model} if model else {}))
    elif configured_provider():
        typer.echo("\nNothing was sent. `swarmweb doctor --calls` tries each API feature, for a few cents at most.")
    raise typer.Exit(0 if healthy else 1)


def _try_provider(options: dict[str, object]) -> bool:
    from runs.models import Status
    from runs.money import readable
    from runs.service import launching
    from runs.service.quotes import parse_spec
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import follow

    spec = parse_spec({"kind": "check", **options})
    run = follow(lambda user, worker_id: launching.launch(user, spec, pinned_to=worker_id), _show_each)
    launching.cancel(first_admin(), run)  # One that paused would be taken up by the next server.
    typer.echo(f"\nThe calls cost {readable(run.cost)}.")
    return run.status == Status.DONE


def _show_each(check: "Run") -> None:
    from runs.service.doctor import findings_of

    shown, warned = 0, False
    while True:
        check.refresh_from_db()
        for finding in findings_of(check)[shown:]:
            if finding.state == "running":
                if not warned and finding.run and finding.run.spec["feature"] == "batch":
                    typer.echo("A batch can take minutes, or even hours. Ctrl-C gives it up.", err=True)
                    warned = True
                break
            _show(finding)
            shown += 1
        if not check.is_active:
            return
        time.sleep(POLL_SECONDS)


def _show(finding: "Finding") -> None:
    from swarmweb.cli.following import say

    say(f"{MARKS[finding.state]:<7}{finding.name}: {finding.detail}")
