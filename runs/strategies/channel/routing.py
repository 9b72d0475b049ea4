"""Who wakes."""

import re
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel

LEAD = "lead"
HANDLE = r"[a-z](?:[a-z0-9_-]{0,30}[a-z0-9])?"
# Not in the middle of an address or a path: "ann@lead.example" and "pkg/@lead" mention nobody.
MENTION = re.compile(rf"(?<![\w@/])@({HANDLE})(?![\w]|-\w)", re.IGNORECASE)


class Author(BaseModel, frozen=True):
    name: str
    kind: Literal["person", "agent", "system"]

    @property
    def handle(self) -> str | None:
        """A person whose user name is "lead" is still not the lead."""
        return self.name if self.kind == "agent" else None


class Thread(BaseModel):
    starter: str | None = None  # None unless an agent started it.
    agents: list[str] = []  # Those who wrote in it or were woken by it.


def mentions(text: str, handles: Collection[str]) -> set[str]:
    return {name.lower() for name in MENTION.findall(text)} & set(handles)


def wakes(author: Author, text: str, thread: Thread | None, handles: Collection[str]) -> set[str]:
    """The agents that a message wakes. `thread` is None at the top level. Nobody wakes themselves."""
    woken = mentions(text, handles)
    if thread is None:
        if author.kind == "person" and not woken:
            woken.add(LEAD)
    elif author.kind == "person" or author.handle == thread.starter:
        woken.update(thread.agents)
    elif thread.starter:
        woken.add(thread.starter)
    return woken - {author.handle}
