"""The ways a call can fail, by what the engine should do next."""

from dataclasses import dataclass
from enum import Enum, auto


class Remedy(Enum):
    RETRY = auto()  # This call went wrong; the next may not.
    SLOW_DOWN = auto()  # The provider is busy, so every sibling should wait too.
    RECONNECT = auto()  # The provider cannot be reached.
    GIVE_UP = auto()  # This request will never be accepted.
    PAUSE = auto()  # No request will be accepted until a person acts.


@dataclass
class CallFault(Exception):
    cause: str
    remedy: Remedy
    maybe_billed: bool = False
    retry_after: float | None = None
    over_limit: bool = False  # A 429: this account is too fast, as against a provider that is busy for everyone.


def unforeseen(error: Exception) -> CallFault:
    """Only the error's type is kept, since its text could quote the key."""
    return CallFault(f"The call failed with an unexpected {type(error).__name__}", Remedy.GIVE_UP, maybe_billed=True)
