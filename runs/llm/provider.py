"""Where calls go. The key is read from the environment when needed and stored nowhere."""

import os
import re
from dataclasses import dataclass, field

ANTHROPIC_URL = "https://api.anthropic.com"
HOW_TO_SET = "Set ANTHROPIC_API_KEY, or point ANTHROPIC_BASE_URL at a server that speaks the Messages API, and restart."


@dataclass(frozen=True)
class Provider:
    base_url: str
    key: str = field(repr=False)

    @property
    def address(self) -> str:
        """The URL as it may be shown: a gateway's can carry a password."""
        return re.sub(r"//.*@", "//", self.base_url).partition("?")[0]

    def redact(self, text: str) -> str:
        """A server may quote the key back in an error, and errors are stored and shown."""
        return text.replace(self.key, "[key]") if self.key else text


def configured_provider() -> Provider | None:
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    base_url = os.environ.get("ANTHROPIC_BASE_URL", "").strip()
    return Provider(base_url or ANTHROPIC_URL, key) if key or base_url else None
