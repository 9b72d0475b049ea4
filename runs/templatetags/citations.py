"""Checked claims on a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from django import template

from runs.models import Project, Snapshot
from runs.sources.citations import Citation, Claim, file_url
from runs.sources.contents import open_snapshot
from runs.sources.staleness import Present

register = template.Library()
register.simple_tag(file_url)


@dataclass(frozen=True)
class ShownCitation:
    place: str
    quote: str
    url: str = ""
    stale: str = ""


@dataclass(frozen=True)
class ShownClaims:
    claims: list[tuple[Any, list[ShownCitation]]]
    project: Project | None


@register.filter
def place(citation: Any) -> str:
    cited = Citation.model_validate(citation)
    return f"{cited.path}:{cited.start_line}" + (f"–{cited.end_line}" if cited.end_line != cited.start_line else "")


@register.simple_tag
def shown_claims(snapshot_id: str | None, claims: Iterable[Any] | None) -> ShownClaims:
    """Once a project is deleted its quotes are still shown, with nothing to open."""
    exists = snapshot_id and Snapshot.objects.filter(id=snapshot_id).exists()
    present = Present(open_snapshot(snapshot_id)) if snapshot_id and exists else None

    def show(citation: Citation) -> ShownCitation:
        if not (snapshot_id and present):
            return ShownCitation(place(citation), dedent(citation.quote))
        lines = (citation.path, citation.start_line, citation.end_line)
        return ShownCitation(
            place(citation), dedent(citation.quote), file_url(snapshot_id, *lines), present.change(*lines)
        )

    shown = [(claim, list(map(show, Claim.model_validate(claim).citations))) for claim in claims or []]
    return ShownClaims(shown, present.project if present else None)
