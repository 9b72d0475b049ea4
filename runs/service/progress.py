"""How far a run has come, for the run page and the terminal alike."""

from dataclasses import dataclass

from runs.models import Run, Span
from runs.models.run import subtree

COUNTED_SINGLY = 2000


@dataclass(frozen=True)
class Progress:
    ended: int
    total: int
    unit: str = "children"

    @property
    def percent(self) -> int:
        return 100 * self.ended // self.total if self.total else 0


def progress(run: Run, unit: str = "children") -> Progress:
    """Counts a run's own children, which for a long map are its pages."""
    total = run.children.order_by("-position").values_list("position", flat=True).first() or 0
    return Progress(max(total - run.open_children, 0), total, unit)


def item_progress(run: Run, total: int, page_size: int) -> Progress:
    """A short list is counted item by item. A long one goes by its pages, so that a live page stays cheap."""
    if total > COUNTED_SINGLY:
        pages = progress(run)
        return Progress(min(pages.ended * page_size, total), total, "items")
    ended = Run.objects.filter(subtree(run.id), item_id__isnull=False, finished_at__isnull=False)
    return Progress(min(ended.exclude(id=run.id).count(), total), total, "items")


def calls_under_way(run: Run) -> int:
    return Span.objects.filter(subtree(run.id, "run_id"), finished_at=None).count()
