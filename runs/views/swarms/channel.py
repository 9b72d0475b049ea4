from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from runs.forms.channel import ChannelForm
from runs.models import ChannelMessage, Run
from runs.models.access import may_control, visible_runs
from runs.refusal import Refusal, parse
from runs.service import channels
from runs.service.progress import Progress
from runs.strategies.channel.plan import MAX_MESSAGE_CHARACTERS
from runs.strategies.channel.run import turn_key
from runs.templatetags.prose import markdown
from runs.views.common import SignedIn, find_run, refusals_as_messages
from runs.views.swarms import SwarmPages, add_pages

MESSAGES_SHOWN = 100
# A live page asks for the same messages twice a second.
_rendered = lru_cache(maxsize=2000)(markdown)


@dataclass(frozen=True)
class Shown:
    message: ChannelMessage
    html: str
    turn_id: str | None


@require_POST
@refusals_as_messages
def post_message(request: SignedIn, run_id: str) -> HttpResponse:
    """The page's script asks for JSON, so that a refusal can leave the text in the box."""
    run = find_run(request, run_id)
    given = {"text": request.POST.get("text", "").replace("\r\n", "\n"), "reply_to": request.GET.get("reply") or None}
    try:
        posted = channels.post(request.user, run, parse(channels.NewMessage, given))
    except Refusal as refusal:
        if request.accepts("text/html"):
            raise
        return JsonResponse({"problem": refusal.detail})
    return redirect(run) if request.accepts("text/html") else JsonResponse({"id": posted.number})


@require_POST
@refusals_as_messages
def stop_agent(request: SignedIn, run_id: str, handle: str) -> HttpResponse:
    channels.stop_agent(request.user, run := find_run(request, run_id), handle)
    return redirect(run)


@require_GET
def new_messages(request: SignedIn, run_id: str, after: int) -> HttpResponse:
    """Only the messages past `after`, in their threads. The whole page is too much to ask for so often."""
    run = get_object_or_404(visible_runs(request.user).only("kind", "status", "root_run"), id=run_id, kind="channel")
    if not channels.messages_of(run, after).exists():
        return HttpResponse(status=204)
    context = {"run": run, "may_control": may_control(request.user, run), "result": _conversation(request, run, after)}
    return render(request, "swarms/channel/_threads.html", context)


def result(request: HttpRequest, run: Run) -> dict[str, Any]:
    board = channels.board_of(run)
    evidence = run.spec["evidence"]
    return _conversation(request, run) | {
        "board": board,
        "roster": channels.roster(run, board),
        "longest_message": MAX_MESSAGE_CHARACTERS,
        "evidence": evidence,
        "opened": next((item for item in evidence if item["id"] == request.GET.get("evidence")), None),
    }


def _conversation(request: HttpRequest, run: Run, after: int = 0) -> dict[str, Any]:
    messages = channels.messages_of(run)
    count = messages.count()
    upto = min(_number(request, "upto") or count, count)
    earlier = max(upto - MESSAGES_SHOWN, after)
    turn_ids = dict(run.children.values_list("key", "id"))
    in_order = request.GET.get("view") == "in-order"
    threads: dict[int, list[Shown]] = {}
    for message in messages.filter(number__gt=earlier, number__lte=upto):
        shown = Shown(message, _rendered(message.text), turn_ids.get(turn_key(message.turn or 0)))
        threads.setdefault(message.number if in_order else message.thread, []).append(shown)
    return {
        "threads": list(threads.items()),
        "count": count,
        "in_order": in_order,
        "earlier": earlier,
        "later": upto < count,
        "replying_to": messages.filter(number=reply).first() if (reply := _number(request, "reply")) else None,
        "takes_messages": run.can_cancel or run.status in channels.RESUMED_BY_A_MESSAGE,
    }


def _number(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


add_pages(
    "channel",
    SwarmPages(
        ChannelForm,
        result,
        [
            path("runs/<slug:run_id>/messages/", post_message, name="post_message"),
            path("runs/<slug:run_id>/messages/after/<int:after>/", new_messages, name="new_messages"),
            path("runs/<slug:run_id>/roster/<slug:handle>/stop/", stop_agent, name="stop_agent"),
        ],
        lambda run: Progress(0, 0),  # Nobody knows how many turns it will take.
    ),
)
