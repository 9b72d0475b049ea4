"""Executes a command's own run, shows its progress, and reports how it ended."""

import time
from collections.abc import Callable
from typing import NoReturn

import typer
from django.contrib.auth.models import User
from django.template import TemplateDoesNotExist
from django.template.loader import render_to_string
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from runs.models import Run, Status
from runs.models.fields import to_json
from runs.money import nanos, readable
from runs.refusal import BadInput
from runs.service import launching
from runs.service.progress import progress
from runs.service.shapes import RunOut
from runs.service.upkeep.chores import chores
from runs.strategies.swarm import LaunchSpec
from runs.tasks import own_worker
from swarmweb.accounts.people import first_admin

FIRST_POLL_SECONDS = 0.02
LONGEST_POLL_SECONDS = 0.25
CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd")


def find_run(run_id: str) -> Run:
    if (run := Run.objects.filter(id=run_id).first()) is None:
        raise BadInput(f"There is no run “{run_id}”.")
    return run


def launch_and_follow(spec: LaunchSpec) -> Run:
    return follow(lambda user, worker_id: launching.launch(user, spec, pinned_to=worker_id))


def follow(start: Callable[[User, str], Run], watch: Callable[[Run], None] | None = None) -> Run:
    """`start` gets the user and the id of the worker to pin its run to. Ctrl-C cancels the run.

    `watch` replaces the progress bar, and returns when the run is no longer active.
    """
    user = first_admin()
    with chores(), own_worker() as worker:
        run = start(user, worker.id)
        try:
            say(f"Run {run.id}: {run.quote['arithmetic']} expected, capped at {readable(run.cap or 0)}.", err=True)
            for note in run.quote["notes"]:
                say(note, err=True)
            for advice in run.quote["advice"]:
                say(advice["text"], err=True)
            (watch or _watch)(run)
        except KeyboardInterrupt:
            say("Cancelling; calls that are out will settle first.", err=True)
            launching.cancel(user, run)
    return Run.objects.get(id=run.id)


def report(run: Run, as_json: bool) -> NoReturn:
    """A swarm's output is printed by `templates/terminal/KIND.txt`, or else as JSON."""
    if as_json:
        typer.echo(RunOut.model_validate(run).model_dump_json())
    elif run.output is not None:
        try:
            say(render_to_string(f"terminal/{run.kind}.txt", {"run": run, "output": run.output}).strip())
        except TemplateDoesNotExist:
            say(to_json(run.output))
    expected = readable(nanos(run.quote["expected_usd"]))
    say(f"{run.status.capitalize()}: cost {readable(run.cost)}, quoted {expected}. {run.reason}".strip(), err=True)
    if run.held:
        say(f"{readable(run.held)} stays held until its calls end. A server or the next launch settles it.", err=True)
    if run.can_resume:
        say(f"To go on: swarmweb resume {run.id}{' --cap USD' * (run.status == Status.EXHAUSTED)}", err=True)
    raise typer.Exit(0 if run.status == Status.DONE else 1)


def say(text: str, err: bool = False) -> None:
    """Users' and models' text must not reach a terminal as escape sequences."""
    typer.echo(text.translate(CONTROL_CHARACTERS), err=err)


def _watch(run: Run) -> None:
    columns = (
        SpinnerColumn(),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
    )
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        delay, tenths = FIRST_POLL_SECONDS, 0
        while run.is_active:
            time.sleep(delay)
            delay = min(delay * 1.2, LONGEST_POLL_SECONDS)
            run.refresh_from_db(fields=["status", "cost", "open_children"])
            now = progress(run)
            bar.update(task, completed=now.ended, total=now.total or None, description=f"{readable(run.cost)} spent")
            if not console.is_terminal and now.total >= 10 and tenths < (tenths := now.percent // 10):
                say(f"{now.percent}% ended, {readable(run.cost)} spent.", err=True)
