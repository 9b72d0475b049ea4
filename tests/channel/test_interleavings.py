"""Posts, turns, failures, stops and resumes in any order, on the rules that the engine runs."""

import contextlib
import random
from collections import Counter
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from runs.refusal import BadInput
from runs.strategies.channel import rounds
from runs.strategies.channel.board import Board
from runs.strategies.channel.conclusion import Conclusion
from runs.strategies.channel.plan import Limits
from runs.strategies.channel.rounds import TurnEnd

NOW = datetime(2027, 1, 1, tzinfo=UTC)
ACTIONS = {"round": 6, "begin": 6, "read": 1, "say": 5, "spawn": 2, "finish": 5, "hear": 2, "stop": 0.3, "conclude": 1}


class World:
    def __init__(self, chance, limits):
        self.chance, self.limits = chance, limits
        self.board = Board(limits=limits.model_copy())
        self.posts = []
        self.given = {}  # For each turn that has begun, the (handle, message) pairs that it was given.
        self.ended = {}
        self.answered = Counter()
        self.board.hear("admin", "The task.")

    def step(self, action):
        with contextlib.suppress(BadInput):
            getattr(self, action)()
        self.posts += self.board.new_posts
        self.board = Board.model_validate_json(self.board.model_dump_json())  # As a restart would leave it.
        self.check()

    def check(self):
        members = self.board.members.values()
        sent = Counter((handle, post.number) for post in self.posts for handle in post.woke)
        owed = Counter((m.handle, number) for m in members for number in m.inbox + m.reading)
        assert self.answered + owed == sent
        assert sum(m.turn is not None for m in members) <= rounds.AT_ONCE
        assert self.board.turns <= self.board.limits.max_turns
        assert all(m.turns <= self.board.limits.max_worker_turns for m in members if m.handle != "lead")
        if self.board.ending and self.board.ending.status == "done":
            assert not any(self.posts[number - 1].author.kind == "person" for number in self.board.lead.inbox)
            assert not any(self.board.is_busy(m) for m in members if m.handle != "lead")

    def in_turn(self, begun):
        members = [m for m in self.board.members.values() if m.turn and m.turn not in self.ended]
        if self.board.ending or not (members := [m for m in members if (m.turn in self.given) == begun]):
            raise BadInput("Nobody is.")
        return self.chance.choice(members)

    def words(self):
        named = [f"@{handle}" for handle in self.board.members if self.chance.random() < 0.2]
        reply_to = self.chance.choice([None, self.chance.randint(1, len(self.board.thread_of))])
        return " ".join([str(self.chance.random()), *named]), reply_to

    def round(self):
        before = {member.turn for member in self.board.members.values()}
        rounds.advance(self.board, self.ended, NOW)
        for turn in before - {member.turn for member in self.board.members.values()} - {None}:
            if self.ended[turn].status == "done":
                self.answered.update(self.given[turn])

    def begin(self):
        member = self.in_turn(begun=False)
        self.given[member.turn] = [(member.handle, number) for number in self.board.deliver(member)]
        assert self.given[member.turn]

    def read(self):
        member = self.in_turn(begun=True)
        self.given[member.turn] += [(member.handle, number) for number in self.board.deliver(member, member.inbox[-2:])]

    def say(self):
        self.board.say(self.in_turn(begun=True), *self.words())

    def spawn(self):
        if self.in_turn(begun=True) is self.board.lead:
            self.board.spawn(f"w{len(self.board.members)}", "reader", "Read.")

    def conclude(self):
        if self.in_turn(begun=True) is self.board.lead:
            self.board.conclude(Conclusion(text="So."))

    def finish(self, statuses=("done",) * 6 + ("failed", "failed", "cancelled", "exhausted")):
        self.ended[self.in_turn(begun=True).turn] = TurnEnd(self.chance.choice(statuses))

    def hear(self):
        if self.board.ending and self.board.ending.status == "done":
            return
        self.board.hear("admin", *self.words())
        if self.board.ending:
            self.resume()

    def stop(self):
        if not self.board.ending:
            rounds.stop(self.board, self.chance.choice(list(self.board.members.values())), "by a test.")

    def resume(self):
        rounds.reopen(self.board, self.limits, {})
        self.ended = {turn: end for turn, end in self.ended.items() if end.status != "exhausted"}

    def answer(self):
        self.finish(["done"])


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.integers(3, 40), st.integers(1, 6))
def test_no_message_is_lost_or_answered_twice(seed, max_turns, max_worker_turns):
    chance = random.Random(seed)
    world = World(chance, Limits(max_turns=max_turns, max_worker_turns=max_worker_turns))
    for action in chance.choices(list(ACTIONS), list(ACTIONS.values()), k=150):
        world.step(action)

    # Left alone, it ends; and it calls itself stalled only when all that could be answered has been.
    for action in ["begin", "answer", "round"] * 200:
        if not world.board.ending:
            world.step(action)
    assert max(world.answered.values(), default=1) == 1
    assert world.board.ending
    if world.board.ending.status == "stalled":
        assert all(member.stopped or not member.inbox + member.reading for member in world.board.members.values())
