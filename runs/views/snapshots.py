"""What a snapshot holds, and one of its documents with the cited lines highlighted."""

import re
from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.models import Snapshot
from runs.models.access import visible_snapshots
from runs.refusal import BadInput
from runs.sources.contents import open_snapshot
from runs.sources.search import search
from runs.sources.staleness import Present
from runs.views.common import SignedIn

PER_PAGE = 100
LINES_AROUND = 1500


def listing(request: SignedIn, snapshot: Snapshot) -> dict[str, Any]:
    contents = open_snapshot(snapshot.id)
    if query := request.GET.get("q", "").strip():
        return {"query": query, "ranking": search(snapshot.id, query)}
    tab = request.GET.get("tab", "files")
    rows: Sequence[Any]
    match tab:
        case "skipped":
            rows = list(contents.manifest.skipped.items())
        case "commits":
            rows = list(contents.commits.items())
        case "issues":
            rows = contents.issues[::-1]
        case "snapshots":
            rows = list(snapshot.project.snapshots.all()[:1000])
        case _:
            tab, rows = "files", list(contents.manifest.files.items())
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    if tab == "issues":
        titles = (text.decode().partition("\n")[0].partition(": ")[2] for text in contents.read_all(list(page)))
        page.object_list = list(zip(page, titles, strict=True))
    return {"tab": tab, "page": page}


def file_page(request: SignedIn, snapshot_id: str, name: str) -> HttpResponse:
    contents = open_snapshot(get_object_or_404(visible_snapshots(request.user), id=snapshot_id).id)
    try:
        path = contents.resolve(name)
    except BadInput:
        raise Http404 from None
    lines = contents.lines(path)
    start, end = _line_range(request.GET.get("lines", ""), len(lines))
    middle = _line_range(request.GET.get("around", ""), len(lines))[0] or start
    first = max(middle - LINES_AROUND, 1)
    last = min(first + 2 * LINES_AROUND, len(lines))
    present = Present(contents)
    context = {
        "project": present.project,
        "snapshot": contents.snapshot,
        "path": path,
        "line_count": len(lines),
        "lines": list(enumerate(lines[first - 1 : last], first)),
        "start": start,
        "end": end,
        "earlier": first - 1,
        "later": last + 1 if last < len(lines) else 0,
        "stale": present.change(path, start, end),
        "changed": present.change(path),
        "has_newer": present.has_newer(path),
    }
    return render(request, "projects/file.html", context)


def _line_range(text: str, count: int) -> tuple[int, int]:
    """From `12` or `12-20`; zeros if it names no line of the file."""
    if (match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)) and 1 <= (start := int(match[1])) <= count:
        return start, min(max(int(match[2] or start), start), count)
    return 0, 0
