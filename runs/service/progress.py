"""How far a run has come, for the run page and the terminal alike."""

from dataclasses import dataclass

from runs.models import Run


@dataclass(frozen=True)
class Progress:
    ended: int
    total: int

    @property
    def percent(self) -> int:
        return 100 * self.ended // self.total if self.total else 0


def progress(run: Run) -> Progress:
    """Counts a run's own children, which for a long map are its pages."""
    total = run.children.order_by("-position").values_list("position", flat=True).first() or 0
    return Progress(max(total - run.open_children, 0), total)
