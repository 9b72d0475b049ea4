"""Reading and steering a channel."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from pydantic import Field

from runs.engine import control
from runs.engine.children import wake
from runs.models import ChannelMessage, Run, Status
from runs.models.access import require_control
from runs.models.run import UNFINISHED
from runs.money import exact
from runs.refusal import BadInput
from runs.service.jobs import require_resumable
from runs.service.shapes import FromRow, Usd
from runs.strategies.channel import rounds, store
from runs.strategies.channel.board import Board
from runs.strategies.channel.cited import Verdict
from runs.strategies.channel.plan import MessageText
from runs.strategies.channel.run import turn_key
from runs.strategies.swarm import Strict
from runs.tasks import changing_runs

RESUMED_BY_A_MESSAGE = (Status.EXHAUSTED, Status.STALLED)
MAX_MESSAGES = 20_000


class NewMessage(Strict):
    text: MessageText
    reply_to: int | None = None


class MessageOut(FromRow):
    id: int = Field(validation_alias="number")
    author: str
    author_kind: str
    text: str
    reply_to: int | None
    thread: int
    woke: list[str]
    turn: int | None
    citations: list[Verdict]
    created_at: datetime


class AgentOut(FromRow):
    handle: str
    role: str
    state: str
    turns: int
    unread: int
    cost_usd: Usd


def messages_of(run: Run, after: int = 0) -> QuerySet[ChannelMessage]:
    _require_channel(run)
    return store.messages(run.id).filter(number__gt=after)


def board_of(run: Run) -> Board:
    _require_channel(run)
    return store.load(run.id)


def roster(run: Run, board: Board) -> list[AgentOut]:
    costs = dict(run.children.values_list("role").annotate(Sum("cost")))
    return [
        AgentOut(
            handle=member.handle,
            role=member.role,
            state="paused" if run.status == Status.PAUSED and board.is_busy(member) else board.state_of(member),
            turns=member.turns,
            unread=len(member.inbox),
            cost_usd=exact(int(costs.get(member.handle, 0))),
        )
        for member in board.members.values()
    ]


def post(user: User, run: Run, message: NewMessage, pinned_to: str = "") -> ChannelMessage:
    """A message is either refused, or stored and delivered. It resumes a swarm that was exhausted or had stalled."""
    require_control(user, run)
    _require_channel(run)
    with changing_runs() as tx:
        root = tx.run(run.id)
        with store.editing(run.id) as board:
            # The board closes a moment before its run ends.
            status = board.ending.status if board.ending and root.status in UNFINISHED else root.status
            if status == Status.DONE:
                raise BadInput("This swarm has concluded, so the message was not posted. Start another to go on.")
            if status not in (*UNFINISHED, *RESUMED_BY_A_MESSAGE):
                raise BadInput(f"This swarm is {status}, so the message was not posted. Resume it first.")
            if len(board.thread_of) >= MAX_MESSAGES:
                raise BadInput(f"A channel holds {MAX_MESSAGES:,} messages at most.")
            posted = board.hear(user.username, message.text, message.reply_to)
            if board.ending:
                require_resumable(run)
                rounds.reopen(board, store.launched_with(run), {})
        if root.status in RESUMED_BY_A_MESSAGE:
            control.reopen(tx, run.id, root.cap, pinned_to)
        else:
            wake(tx, run.id)
    return store.messages(run.id).get(number=posted.number)


def stop_agent(user: User, run: Run, handle: str) -> None:
    """Its turn is cancelled, and it takes no other until a person mentions it."""
    require_control(user, run)
    _require_channel(run)
    with changing_runs() as tx, store.editing(run.id) as board:
        if not (member := board.members.get(handle)):
            raise BadInput(f"This swarm's agents are: {', '.join(board.members)}.")
        if board.ending:
            raise BadInput("This swarm has ended.")
        if member.turn and (turn := run.children.filter(key=turn_key(member.turn)).first()):
            control.halt(tx, turn.id, Status.CANCELLED, f"Stopped by {user.username}.")
        rounds.stop(board, member, f"by {user.username}.")
        wake(tx, run.id)


def _require_channel(run: Run) -> None:
    if run.kind != "channel":
        raise BadInput(f"Run {run.id} is not a channel swarm.")
