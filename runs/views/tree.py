"""The lineage tree and its waterfall. Only the branches named in the URL's `open` are read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone

from runs.models import Run, Span, Status
from runs.models.run import lineage

CHILDREN_SHOWN = 25
MAX_OPEN = 8
MAX_SPANS = 400
TINTS = 4
THINNEST = 0.6


@dataclass(frozen=True)
class Bar:
    """A stretch of the waterfall, in percentages of the top run's time."""

    start: float
    width: float


@dataclass
class TreeRow:
    depth: int
    # From its creation to its end. Whatever of that is not under a bar of `work` was spent waiting.
    life: Bar | None = None
    work: list[Bar] = field(default_factory=list)
    run: Run | None = None
    # A key's attempts, oldest first. Retries fold under the last one.
    attempts: list[Span] = field(default_factory=list)
    status: str = ""
    models: str = ""
    tokens: int = 0
    own_cost: int = 0
    tint: int = 0
    is_open: bool = False
    has_children: bool = False
    # For a row that turns the page of a large branch: its text, and the `open` that it leads to.
    more: str = ""
    toggle: list[str] = field(default_factory=list)

    @property
    def span(self) -> Span | None:
        return self.attempts[-1] if self.attempts else None


def lineage_tree(run: Run, query: QueryDict, selected: Span | None) -> list[TreeRow]:
    """`open` holds run ids, each with an optional `:N` for the first child shown."""
    opened = {run.id: 1}
    for entry in query.getlist("open")[-MAX_OPEN:]:
        run_id, _, first = entry.partition(":")
        opened[run_id] = int(first) if first.isdecimal() and len(first) < 9 else 1
    if selected and "open" not in query:
        path = lineage(selected.run_id)
        opened[selected.run_id] = 1
        for child_id, parent_id in pairwise(path):
            opened[parent_id] = (int(child_id.rpartition("-")[2]) - 1) // CHILDREN_SHOWN * CHILDREN_SHOWN + 1
    return list(
        _Tree(run, {run_id: first for run_id, first in opened.items() if run.id in lineage(run_id)}).rows(run, 0)
    )


class _Tree:
    def __init__(self, top: Run, opened: dict[str, int]) -> None:
        self.top = top
        self.opened = opened
        self.now = timezone.now()
        self.length = max(((top.finished_at or self.now) - top.created_at).total_seconds(), 0.001)
        pages = Q()
        for run_id, first in opened.items():
            pages |= Q(parent_run_id=run_id, position__range=(first, first + CHILDREN_SHOWN))
        self.children: dict[str | None, list[Run]] = defaultdict(list)
        for child in sorted(Run.objects.filter(pages).defer("spec", "output"), key=lambda child: child.position):
            self.children[child.parent_run_id].append(child)
        shown = [top.id, *(child.id for children in self.children.values() for child in children)]
        self.parents = set(
            Run.objects.filter(parent_run_id__in=shown, position=1).values_list("parent_run_id", flat=True)
        )
        self.spans: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
        for span in sorted(Span.objects.filter(run_id__in=shown).defer("request", "reply"), key=lambda span: span.id):
            self.spans[span.run_id][span.key].append(span)

    def rows(self, run: Run, depth: int) -> Iterator[TreeRow]:
        keys = list(self.spans[run.id].values())
        row = self._measure(TreeRow(depth, run=run), [span for attempts in keys for span in attempts], run.cost)
        row.life = self._bar(run.created_at, run.finished_at)
        row.is_open, row.has_children = run.id in self.opened, run.id in self.parents
        row.status = run.shown_status
        if run.started_at and (row.has_children or (not keys and run.status == Status.DONE)):
            row.work = [self._bar(run.started_at, run.finished_at)]
        elif run.status == Status.RUNNING and not keys:  # A worker has it, but its first call has no slot yet.
            row.status = Status.WAITING
        if keys or row.has_children:
            row.toggle = self._open(run.id, None if row.is_open else 1)
        yield row
        if row.is_open:
            yield from self._inside(run, keys, depth + 1)

    def _inside(self, run: Run, keys: list[list[Span]], depth: int) -> Iterator[TreeRow]:
        """A run's own steps and its children, in the order in which they began."""
        first = self.opened[run.id]
        children = self.children[run.id]
        parts: list[tuple[datetime, list[TreeRow]]] = []
        for attempts in keys[:MAX_SPANS]:
            row = self._measure(TreeRow(depth, attempts=attempts), attempts, sum(span.cost for span in attempts))
            row.life = self._bar(attempts[0].started_at, attempts[-1].finished_at)
            parts.append((attempts[0].started_at, [row]))
        if first > 1:
            earlier = self._open(run.id, max(first - CHILDREN_SHOWN, 1))
            yield TreeRow(depth, more=f"Show the {CHILDREN_SHOWN} before", toggle=earlier)
        parts += [(child.created_at, list(self.rows(child, depth))) for child in children[:CHILDREN_SHOWN]]
        if len(children) > CHILDREN_SHOWN:
            later = TreeRow(
                depth, more=f"Show the next {CHILDREN_SHOWN}", toggle=self._open(run.id, first + CHILDREN_SHOWN)
            )
            parts.append((children[-1].created_at, [later]))
        for _, rows in sorted(parts, key=lambda part: part[0]):
            yield from rows

    def _measure(self, row: TreeRow, spans: list[Span], total: int) -> TreeRow:
        row.models = ", ".join(dict.fromkeys(span.model for span in spans if span.model))
        row.tokens = sum(span.usage.prompt + span.output_tokens for span in spans)
        row.own_cost = sum(span.cost for span in spans)
        row.work = [self._bar(span.started_at, span.finished_at) for span in spans[:MAX_SPANS]]
        row.tint = -(-TINTS * total // self.top.cost) if self.top.cost else 0
        return row

    def _bar(self, began: datetime, ended: datetime | None) -> Bar:
        seconds = ((moment - self.top.created_at).total_seconds() for moment in (began, ended or self.now))
        start, end = (min(max(100 * second / self.length, 0), 100 - THINNEST) for second in seconds)
        return Bar(round(start, 2), round(max(end - start, THINNEST), 2))

    def _open(self, run_id: str, first: int | None) -> list[str]:
        """The URL's `open` with this branch closed, or showing its children from `first`."""
        opened = {other: start for other, start in self.opened.items() if run_id not in lineage(other)}
        if first:
            opened[run_id] = first
        return [other if start == 1 else f"{other}:{start}" for other, start in opened.items()] or [self.top.id]
