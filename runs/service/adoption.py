"""An MCP client restarts its server process often, and may have no `serve` beside it to take a job over."""

from django.contrib.auth.models import User

from runs.models import Run, WorkerProcess
from runs.models.access import may_control
from runs.tasks import changing_runs


def is_orphan(run: Run) -> bool:
    """Whether the job is under way, with no live worker that would execute it."""
    pinned_to = Run.objects.values_list("pinned_to", flat=True).get(id=run.root_run_id)
    able = WorkerProcess.alive().filter(shared=True) | WorkerProcess.alive().filter(id=pinned_to)
    return run.is_active and not able.exists()


def adopt(user: User, run: Run, worker_id: str) -> None:
    """Gives an orphan to a command's worker, whose next sweep takes up whatever is ready."""
    if may_control(user, run) and is_orphan(run):
        with changing_runs() as tx:
            if is_orphan(run):
                tx.set(tx.run(run.root_run_id), pinned_to=worker_id)
