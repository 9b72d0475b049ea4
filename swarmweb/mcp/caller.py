from dataclasses import dataclass

from django.contrib.auth.models import User

from runs.models import Run
from runs.models.access import visible_runs
from runs.refusal import Refusal
from runs.service.adoption import adopt


@dataclass(frozen=True)
class Caller:
    user: User
    site: str  # Where links to pages lead.
    worker_id: str = ""  # Over stdio, the worker of this very process.

    def find_run(self, run_id: str) -> Run:
        run = visible_runs(self.user).filter(id=run_id).first() if run_id.isprintable() else None
        if run is None:
            raise Refusal("not_found", "There is no run with that id.")
        if self.worker_id:
            adopt(self.user, run, self.worker_id)
        return run

    def link_to(self, run: Run) -> str:
        return self.site + run.get_absolute_url()
