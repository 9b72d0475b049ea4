"""A channel's state, and what a message does to it. Nothing here touches the database.

A message waits in an agent's `inbox`, moves to `reading` for the length of a turn, and is dropped only when that
turn has ended well. That is why none is lost and none is answered twice.
"""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel, Field

from runs.llm.prompt import fingerprint
from runs.refusal import BadInput
from runs.strategies.channel.cited import Verdict
from runs.strategies.channel.conclusion import Conclusion
from runs.strategies.channel.plan import Limits
from runs.strategies.channel.routing import LEAD, Author, Thread, mentions, wakes

SYSTEM = Author(name="swarmweb", kind="system")
RESERVED_NAMES = {SYSTEM.name, "operator", "all"}
MAX_POSTS_IN_A_TURN = 20
MAX_UNREAD = 50


@dataclass
class Post:
    number: int
    author: Author
    text: str
    reply_to: int | None
    thread: int
    woke: list[str]
    turn: int | None
    citations: list[Verdict] = field(default_factory=list)


class Member(BaseModel):
    handle: str
    role: str
    brief: int = 1  # The message that says what it is for.
    inbox: list[int] = []
    reading: list[int] = []
    turn: int | None = None  # The one under way.
    turns: int = 0
    failures: int = 0  # In a row.
    stopped: bool = False
    note: str = ""  # What it said at the end of its last turn.
    said: dict[str, int] = {}  # What it has posted since its last good turn: message numbers by digest.


class Ending(BaseModel):
    status: str
    reason: str = ""


class Board(BaseModel):
    limits: Limits
    members: dict[str, Member] = Field(default_factory=lambda: {LEAD: Member(handle=LEAD, role="Lead")})
    thread_of: list[int] = []  # For each message in turn, the first message of its thread.
    threads: dict[int, Thread] = {}
    turns: int = 0
    nudges: int = 0
    deadline: datetime | None = None
    conclusion: Conclusion | None = None  # A draft, unless `concluded`.
    concluded: bool = False
    ending: Ending | None = None
    new_posts: list[Post] = Field([], exclude=True)

    @property
    def lead(self) -> Member:
        return self.members[LEAD]

    @property
    def busy_workers(self) -> list[Member]:
        return [member for member in self.members.values() if member is not self.lead and self.is_busy(member)]

    def is_spent(self, member: Member) -> bool:
        return member.handle != LEAD and member.turns >= self.limits.max_worker_turns

    def can_wake(self, member: Member) -> bool:
        return not (member.stopped or self.is_spent(member))

    def is_busy(self, member: Member) -> bool:
        return member.turn is not None or (bool(member.inbox) and self.can_wake(member))

    def is_signing_off(self, member: Member) -> bool:
        """It has posted in this turn and has nothing more to read, so its next reply will probably be its last."""
        return member.turn is not None and bool(member.said) and not member.inbox

    def state_of(self, member: Member) -> str:
        if member.stopped:
            return "stopped"
        if self.is_busy(member):
            return "interrupted" if self.ending else "waiting" if member.turn is None else "working"
        return "out of turns" if self.is_spent(member) else "idle"

    def hear(self, name: str, text: str, reply_to: int | None = None) -> Post:
        """A person speaks. It starts again any stopped agent that it mentions, and always reaches someone."""
        author = Author(name=name, kind="person")
        woken = wakes(author, text, self._thread(reply_to), self.members)
        if any(len(self.members[handle].inbox) >= MAX_UNREAD for handle in woken or [LEAD]):
            raise BadInput(f"An agent already has {MAX_UNREAD} unread messages. Let it catch up first.")
        restarted = mentions(text, self.members)
        awake = (m for m in self.members.values() if m.handle in restarted or (m.handle in woken and not m.stopped))
        if LEAD in woken or all(map(self.is_spent, awake)):
            woken.add(LEAD)
            restarted.add(LEAD)
        for handle in restarted:
            self.members[handle].stopped, self.members[handle].failures = False, 0
        self.nudges, self.concluded = 0, False
        return self._add(author, text, reply_to, woken)

    def say(self, member: Member, text: str, reply_to: int | None = None) -> Post:
        """An agent speaks. It cannot repeat what it posted in this turn, or in a failed one that this turn redoes."""
        self._require_open()
        author = Author(name=member.handle, kind="agent")
        woken = wakes(author, text, self._thread(reply_to), self.members)
        digest = fingerprint(f"{reply_to and self.thread_of[reply_to - 1]} {text}".encode())
        if digest in member.said:
            raise BadInput(f"You have already posted this, as message {member.said[digest]}.")
        if len(member.said) >= MAX_POSTS_IN_A_TURN:
            raise BadInput(f"A turn may post {MAX_POSTS_IN_A_TURN} messages at most. End your turn.")
        member.said[digest] = len(self.thread_of) + 1
        return self._add(author, text, reply_to, woken, member.turn)

    def announce(self, text: str, to_lead: bool = False) -> Post:
        return self._add(SYSTEM, text, None, {LEAD} if to_lead else set())

    def spawn(self, handle: str, role: str, brief: str) -> Post:
        self._require_open()
        if handle in self.members or handle in RESERVED_NAMES:
            raise BadInput(f"The name @{handle} is taken. Mention a worker to give it more to do.")
        if len(self.members) >= self.limits.max_agents:
            raise BadInput(f"The swarm has all of its {self.limits.max_agents} agents. Mention one of them instead.")
        self.members[handle] = Member(handle=handle, role=role, brief=len(self.thread_of) + 1)
        text = f"@{handle} joins as {role}.\n\n{brief}"
        author = Author(name=LEAD, kind="agent")
        return self._add(author, text, None, wakes(author, text, None, self.members), self.lead.turn)

    def deliver(self, member: Member, numbers: list[int] | None = None) -> list[int]:
        """Hands these unread messages, or all of them, to the member's turn."""
        taken = [number for number in member.inbox if numbers is None or number in numbers]
        member.inbox = [number for number in member.inbox if number not in taken]
        member.reading += taken
        return taken

    def conclude(self, conclusion: Conclusion) -> None:
        """Raises if it is too early, and keeps the draft either way."""
        self.conclusion = conclusion
        kept = "Your draft is kept."
        if busy := [f"@{member.handle}" for member in self.busy_workers]:
            raise BadInput(f"Refused, because a worker is busy: {', '.join(busy)}. {kept} End your turn and wait.")
        if self.lead.inbox:
            raise BadInput(f"Refused, because you have unread messages. {kept} End your turn to get them.")
        self.concluded = True

    def _require_open(self) -> None:
        if self.concluded:
            raise BadInput("The swarm has concluded.")

    def _thread(self, reply_to: int | None) -> Thread | None:
        if reply_to is None:
            return None
        if not 1 <= reply_to <= len(self.thread_of):
            raise BadInput(f"There is no message {reply_to} in this channel.")
        return self.threads[self.thread_of[reply_to - 1]]

    def _add(self, author: Author, text: str, reply_to: int | None, woken: set[str], turn: int | None = None) -> Post:
        number = len(self.thread_of) + 1
        first = self.thread_of[reply_to - 1] if reply_to else number
        self.thread_of.append(first)
        thread = self.threads.setdefault(first, Thread(starter=author.handle))
        thread.agents = [handle for handle in self.members if handle in {*thread.agents, *woken, author.handle}]
        # An agent that cannot wake now still gets the message, in case it is started again or given more turns.
        woke = [handle for handle in self.members if handle in woken]
        for handle in woke:
            self.members[handle].inbox.append(number)
        self.new_posts.append(Post(number, author, text, reply_to, first, woke, turn))
        return self.new_posts[-1]
