"""The channel as an agent reads it. A message is a line of JSON, so no text can pass for another speaker's."""

from collections.abc import Iterable

from django.utils import timezone

from runs.llm.prompt import prompt_text
from runs.models import ChannelMessage
from runs.models.fields import to_json
from runs.money import readable
from runs.strategies.channel import store
from runs.strategies.channel.board import Board, Member
from runs.strategies.channel.plan import Evidence
from runs.strategies.channel.seat import Seat

BRIEFING = prompt_text(__file__, "briefing")
# An agent starts each turn afresh, so these messages are its memory.
LEAD_HISTORY_BYTES = 48_000
WORKER_HISTORY_BYTES = 16_000
HISTORY_SEARCHED = 300
ROSTER_NOTE_CHARACTERS = 600


def briefing(seat: Seat, board: Board, member: Member, money_left: int) -> str:
    """The first message of a turn. It takes delivery of the member's unread messages."""
    unread = board.deliver(member)
    standing = {1, member.brief} - set(unread)
    messages = store.messages(seat.channel_id)
    latest = messages.exclude(number__in=[*unread, *standing]).reverse()[:HISTORY_SEARCHED]
    own = (m for m in latest if member.handle in m.woke or (m.author, m.author_kind) == (member.handle, "agent"))
    leads = member is board.lead
    history = as_many_as_fit(own, LEAD_HISTORY_BYTES if leads else WORKER_HISTORY_BYTES)
    optional = {
        "Evidence, which chat_context opens": evidence_list(seat.plan.evidence),
        "The task and your brief": lines(messages.filter(number__in=standing)),
        "Earlier messages to and from you": lines(reversed(history)),
        "Your note from your last turn": member.note,
        "Your draft conclusion": board.conclusion.text if leads and board.conclusion else "",
        "Your last turn was cut short. Do not repeat the messages that it posted": ", ".join(
            map(str, member.said.values())
        ),
    }
    return BRIEFING.format(
        handle=member.handle,
        role=member.role,
        project=seat.plan.project_name,
        roster=", ".join(f"@{other.handle} ({board.state_of(other)})" for other in board.members.values()),
        background="".join(f"{title}:\n{text}\n\n" for title, text in optional.items() if text),
        unread=lines(messages.filter(number__in=unread)),
        budget=_budget(board, member, money_left),
    )


def lines(messages: Iterable[ChannelMessage]) -> str:
    return "\n".join(map(_line, messages))


def as_many_as_fit(messages: Iterable[ChannelMessage], room: int) -> list[ChannelMessage]:
    """Whole messages only, and at least one."""
    taken: list[ChannelMessage] = []
    for message in messages:
        room -= len(_line(message).encode()) + 1
        if taken and room < 0:
            break
        taken.append(message)
    return taken


def roster(board: Board) -> str:
    return "\n".join(
        to_json(
            {
                "handle": f"@{member.handle}",
                "role": member.role,
                "state": board.state_of(member),
                "turns": member.turns,
                "last_note": member.note[:ROSTER_NOTE_CHARACTERS],
            }
        )
        for member in board.members.values()
    )


def evidence_list(evidence: list[Evidence]) -> str:
    return "\n".join(
        to_json({"id": item.id, "kind": item.kind, "title": item.title, "characters": len(item.text)})
        for item in evidence
    )


def _line(message: ChannelMessage) -> str:
    speaker = {"agent": f"@{message.author}", "person": f"operator {message.author}"}.get(message.author_kind, "system")
    thread = {"thread": message.thread} if message.reply_to else {}
    doubts = {"unverified_citations": message.unverified} if message.unverified else {}
    return to_json({"id": message.number, "from": speaker, **thread, "text": message.text, **doubts})


def _budget(board: Board, member: Member, money_left: int) -> str:
    limits = board.limits
    minutes = (board.deadline - timezone.now()).total_seconds() / 60 if board.deadline else limits.max_minutes
    own = (
        f"room for {limits.max_agents - len(board.members)} more workers"
        if member is board.lead
        else f"{limits.max_worker_turns - member.turns} more turns of your own"
    )
    turns = limits.max_turns - board.turns
    return f"{turns} more turns for the swarm, {own}, {max(minutes, 0):.0f} minutes and {readable(money_left)}"
