from dataclasses import dataclass

from runs.engine.outcomes import LeaseLost
from runs.engine.transaction import RunState, Transaction
from runs.models import Status


@dataclass(slots=True)
class Lease:
    """One execution's right to write to one run."""

    run_id: str
    token: str
    resumes: int
    # Set when a write may have been lost: what this execution knows can no longer be trusted.
    broken: bool = False

    def is_ours(self, tx: Transaction) -> bool:
        return not self.broken and tx.run(self.run_id).lease == self.token

    def require(self, tx: Transaction) -> RunState:
        run = tx.run(self.run_id)
        if not self.is_ours(tx) or run.status != Status.RUNNING:
            raise LeaseLost
        return run
