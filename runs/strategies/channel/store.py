"""Loads and saves a channel. Changes happen inside engine transactions, which never overlap."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from runs.engine.children import storable, wake
from runs.engine.transaction import Transaction
from runs.models import Caps, Channel, ChannelMessage, Run
from runs.refusal import BadInput, parse
from runs.strategies.channel import rounds
from runs.strategies.channel.board import Board
from runs.strategies.channel.plan import Limits


def load(run_id: str) -> Board:
    return Board.model_validate(Channel.objects.values_list("board", flat=True).get(run_id=run_id))


def messages(run_id: str) -> QuerySet[ChannelMessage]:
    return ChannelMessage.objects.filter(run_id=run_id)


@contextmanager
def editing(run_id: str, waking: Transaction | None = None) -> Iterator[Board]:
    """With `waking`, the channel's own run is told of a message that wakes anyone."""
    board = load(run_id)
    yield board
    _save(run_id, board)
    if waking and any(post.woke for post in board.new_posts):
        wake(waking, run_id)


def open_channel(run: Run) -> None:
    assert run.owner
    board = Board(limits=launched_with(run))
    board.hear(run.owner.username, run.spec["task"])
    Channel.objects.create(run=run, board={})
    _save(run.id, board)


def resume_channel(run: Run, options: dict[str, Any]) -> None:
    limits = parse(Limits, options)
    raised = limits.model_dump(exclude_unset=True)
    if "max_agents" in raised:
        limits.check_fan_out(Caps.current())
    with editing(run.id) as board:
        if raised.get("max_turns", board.turns + 1) <= board.turns:
            raise BadInput(f"max_turns covers the whole swarm, which has used {board.turns} turns.")
        if raised.get("max_agents", len(board.members)) < len(board.members):
            raise BadInput(f"The swarm already has {len(board.members)} agents.")
        rounds.reopen(board, launched_with(run), raised)


def launched_with(run: Run) -> Limits:
    return Limits.model_validate(run.spec["limits"])


def _save(run_id: str, board: Board) -> None:
    Channel.objects.filter(run_id=run_id).update(board=board.model_dump(mode="json"))
    ChannelMessage.objects.bulk_create(
        ChannelMessage(
            run_id=run_id,
            number=post.number,
            author=post.author.name,
            author_kind=post.author.kind,
            text=storable(post.text),
            reply_to=post.reply_to,
            thread=post.thread,
            woke=post.woke,
            turn=post.turn,
            citations=[verdict.model_dump() for verdict in post.citations],
        )
        for post in board.new_posts
    )
