import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swarmweb.cli.common import Cap, Json

if TYPE_CHECKING:
    from runs.models import Run

POLL_SECONDS = 0.1
Limit = Annotated[int | None, typer.Option(metavar="N")]
Files = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Attach a file. Repeat it for more.")]


def channel(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The project's folder.")],
    task: Annotated[str, typer.Argument(metavar="TASK")],
    evidence: Files = None,
    max_agents: Limit = None,
    max_turns: Limit = None,
    cap: Cap = None,
    json: Json = False,
) -> None:
    """Start a channel swarm on a folder, and read along."""
    from runs.service.launching import launch
    from runs.service.quotes import parse_spec
    from runs.sources.projects import folder_project
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import follow, report

    given = {"task": task, "max_agents": max_agents, "max_turns": max_turns, "cap_usd": cap}
    spec = parse_spec(
        {
            "kind": "channel",
            "evidence": [_evidence(file) for file in evidence or []],
            "project": folder_project(first_admin(), path).name,
            **{name: value for name, value in given.items() if value is not None},
        }
    )
    report(follow(lambda user, worker_id: launch(user, spec, pinned_to=worker_id), _read_along), json)


def post(
    run_id: Annotated[str, typer.Argument(metavar="RUN_ID")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    reply_to: Annotated[int | None, typer.Option(metavar="MESSAGE_ID")] = None,
    json: Json = False,
) -> None:
    """Steer a channel swarm.

    One that was exhausted or had stalled goes on in this command.
    """
    from django.contrib.auth.models import User

    from runs.models import Run
    from runs.refusal import parse
    from runs.service import channels
    from swarmweb.accounts.people import first_admin
    from swarmweb.cli.following import find_run, follow, report, say

    run = find_run(run_id)
    message = parse(channels.NewMessage, {"text": text, "reply_to": reply_to})

    def resume(user: User, worker_id: str) -> Run:
        channels.post(user, run, message, worker_id)
        return Run.objects.get(id=run.id)

    if run.status in channels.RESUMED_BY_A_MESSAGE:
        report(follow(resume, _read_along), json)
    posted = channels.MessageOut.model_validate(channels.post(first_admin(), run, message))
    woke = ", ".join(f"@{handle}" for handle in posted.woke)
    say(posted.model_dump_json() if json else f"Posted as message {posted.id}. It wakes {woke}.")


def _evidence(path: Path) -> dict[str, str]:
    from runs.refusal import BadInput
    from runs.strategies.channel.evidence_files import evidence_from

    try:
        with path.open("rb") as file:
            return evidence_from(path.name, file)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _read_along(run: "Run") -> None:
    from runs.service.channels import messages_of
    from swarmweb.cli.following import say

    say(f'Steer it from another terminal: swarmweb post {run.id} "..."', err=True)
    seen = 0
    while run.is_active:
        time.sleep(POLL_SECONDS)
        run.refresh_from_db(fields=["status"])
        for message in messages_of(run, seen):
            seen = message.number
            author = "@" * (message.author_kind == "agent") + message.author
            place = f" in #{message.thread}" if message.reply_to else ""
            say(f"#{seen} {author}{place}: " + message.text.replace("\n", "\n    "), err=True)
            if message.unverified:
                say(f"    Unverified: {', '.join(message.unverified)}", err=True)
