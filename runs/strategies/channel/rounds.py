"""Whose turn it is, and when a channel ends. Like the board, these rules know nothing of the database."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.template.defaultfilters import pluralize

from runs.llm.prompt import prompt_text
from runs.models import Status
from runs.strategies.channel.board import Board, Ending, Member
from runs.strategies.channel.plan import MAX_TURNS, Limits

AT_ONCE = 3
NUDGES = 2
FAILURES = 3
NOTE_CHARACTERS = 2000
NUDGE = prompt_text(__file__, "nudge")


@dataclass(frozen=True)
class TurnEnd:
    status: str
    reason: str = ""
    note: str = ""


def advance(board: Board, ended: Mapping[int, TurnEnd], now: datetime) -> None:
    """Takes in the turns that have ended, and then starts others, nudges the lead or ends the channel."""
    if board.ending:
        return
    board.deadline = board.deadline or now + timedelta(minutes=board.limits.max_minutes)
    out_of_money = {}
    for member in board.members.values():
        if member.turn is None or member.turn not in ended:
            continue
        if (end := ended[member.turn]).status == Status.EXHAUSTED:
            out_of_money[member.turn] = end.reason  # It stays open, so that a resume goes on with it where it stopped.
        else:
            _settle(board, member, end)
    if board.ending:
        return
    running = sum(member.turn is not None and member.turn not in out_of_money for member in board.members.values())
    if board.concluded:
        if not running:
            close(board, Status.DONE)
    elif now >= board.deadline:
        close(board, Status.EXHAUSTED, f"Its {board.limits.max_minutes:g} minutes ran out.")
    elif out_of_money:
        if not running:
            close(board, Status.EXHAUSTED, next(iter(out_of_money.values())))
    elif not _start_turns(board, AT_ONCE - running) and not running:
        _nudge_or_end(board)


def close(board: Board, status: str, reason: str = "") -> None:
    board.ending = Ending(status=status, reason=reason)
    turns, agents = board.turns, len(board.members)
    board.announce(
        f"Swarm {status}: {turns} turn{pluralize(turns)}, {agents} agent{pluralize(agents)}. {reason}".strip()
    )


def stop(board: Board, member: Member, reason: str) -> None:
    """It keeps its messages, and takes no turn until a person mentions it."""
    if member.stopped:
        return
    _give_back(board, member)
    member.stopped = True
    board.announce(f"@{member.handle} was stopped {reason}", to_lead=member is not board.lead)


def reopen(board: Board, launched_with: Limits, raised: Mapping[str, float]) -> None:
    """Goes on under the `raised` limits. A limit on turns that ran out, and is not among them, is granted again."""
    limits = board.limits
    if board.turns >= limits.max_turns:
        limits.max_turns = min(board.turns + launched_with.max_turns, MAX_TURNS)
    if _held_back(board):
        limits.max_worker_turns = min(limits.max_worker_turns + launched_with.max_worker_turns, MAX_TURNS)
    board.limits = limits.model_copy(update=raised)
    board.lead.stopped, board.lead.failures, board.nudges, board.deadline = False, 0, 0, None
    if board.ending:
        board.ending = None
        idle = not (board.concluded or any(map(board.is_busy, board.members.values())))
        board.announce(f"Resumed, with {board.turns} of {board.limits.max_turns} turns used.", to_lead=idle)


def _settle(board: Board, member: Member, end: TurnEnd) -> None:
    if end.status == Status.DONE:
        member.turn, member.reading, member.said, member.failures = None, [], {}, 0
        member.note = end.note[:NOTE_CHARACTERS]
        if board.is_spent(member):
            board.announce(f"@{member.handle} has used its {member.turns} turns.")
        return
    _give_back(board, member)
    member.failures += 1
    if member.failures < FAILURES:
        return
    reason = f"after {FAILURES} failed turns in a row. {end.reason}".strip()
    if member is board.lead:
        close(board, Status.FAILED, f"The lead gave up {reason}")
    else:
        stop(board, member, reason)


def _give_back(board: Board, member: Member) -> None:
    """A conclusion from a turn that did not end well is only a draft."""
    board.concluded = board.concluded and member is not board.lead
    member.turn, member.inbox, member.reading = None, sorted(member.reading + member.inbox), []


def _start_turns(board: Board, room: int) -> int:
    """The lead goes first, and then whoever has waited longest."""
    ready = [member for member in board.members.values() if member.turn is None and board.is_busy(member)]
    ready.sort(key=lambda member: (member is not board.lead, member.inbox[0]))
    starting = ready[: max(min(room, board.limits.max_turns - board.turns), 0)]
    for member in starting:
        board.turns += 1
        member.turn, member.turns = board.turns, member.turns + 1
    return len(starting)


def _nudge_or_end(board: Board) -> None:
    waiting = any(map(board.is_busy, board.members.values()))
    may_nudge = board.nudges < NUDGES and not board.lead.stopped
    if waiting or (may_nudge and board.turns >= board.limits.max_turns):
        close(board, Status.EXHAUSTED, f"It reached its limit of {board.limits.max_turns} turns.")
    elif may_nudge:
        board.nudges += 1
        board.announce(NUDGE.format(number=board.nudges, of=NUDGES), to_lead=True)
        _start_turns(board, 1)
    elif held_back := _held_back(board):
        close(
            board, Status.EXHAUSTED, f"@{held_back[0].handle} reached a worker's limit of {held_back[0].turns} turns."
        )
    elif board.lead.stopped:
        close(board, Status.STALLED, "Nothing is left to do, and the lead was stopped.")
    else:
        close(board, Status.STALLED, f"Nothing is left to do, and the lead did not conclude after {NUDGES} nudges.")


def _held_back(board: Board) -> list[Member]:
    return [member for member in board.members.values() if member.inbox and board.is_spent(member)]
