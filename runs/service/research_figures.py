"""What splitting a question saved: time, and room in the lead's context."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, Max

from runs.models import Run, Span
from runs.models.run import subtree


@dataclass(frozen=True)
class Figures:
    wall: timedelta
    readers_time: timedelta
    lead_tokens: int
    read_tokens: int


def figures(run: Run) -> Figures:
    """A run's context is its largest request, so text that every turn sends again is counted once."""
    prompt = F("input_tokens") + F("cache_read_tokens") + F("cache_write_tokens") + F("cache_write_1h_tokens")
    calls = Span.objects.filter(subtree(run.id, "run_id"), kind="model")
    contexts = dict(calls.values_list("run_id").annotate(largest=Max(prompt)))
    readers = run.children.only("parent_run", "started_at", "finished_at")
    return Figures(
        wall=run.duration or timedelta(),
        readers_time=sum((reader.duration or timedelta() for reader in readers), timedelta()),
        lead_tokens=contexts.pop(run.id, 0),
        read_tokens=sum(contexts.values()),
    )
