"""What a role's own words may point to: claims that exist, and the lines and URLs of those that passed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from runs.agents.web import keep_links
from runs.sources.line_references import without_links, without_unchecked_lines
from runs.strategies.roles.answers import KeptClaim
from runs.strategies.roles.plan import Source

# Code is matched too, and with no group, so that an index in it is left alone.
REFERENCE = re.compile(r"`[^`]*`|(?<!\w)\[(\d{1,3})\](?!\()")
REFERENCE_LIST = re.compile(r"`[^`]*`|(?<!\w)\[([1-9]\d{0,2}(?:, ?[1-9]\d{0,2})+)\](?!\()")


@dataclass(frozen=True)
class Evidence:
    claims: list[KeptClaim]
    urls: Collection[str]
    sources: Collection[Source]

    def keep_checked(self, text: str) -> str:
        text = without_links(keep_links(text, self.urls, keep_code="web" not in self.sources), self.urls)
        if "project" not in self.sources:
            return text
        return without_unchecked_lines(text, [cited for claim in self.claims for cited in claim.citations])


def with_known_numbers(text: str, claims: int) -> str:
    """Writes [1, 2] as [1][2]. A number that is no claim's would pass for evidence, so it is taken out."""

    def apart(found: re.Match[str]) -> str:
        numbers = [int(number) for number in found[1].split(",")] if found[1] else []
        return "".join(f"[{number}]" for number in numbers) if numbers and max(numbers) <= claims else found[0]

    def known(found: re.Match[str]) -> str:
        return found[0] if not found[1] or 1 <= int(found[1]) <= claims else "[unsupported]"

    return REFERENCE.sub(known, REFERENCE_LIST.sub(apart, text))


def numbers_in(text: str) -> set[int]:
    return {int(number) for number in REFERENCE.findall(text) if number}


def without_numbers(text: str) -> str:
    return REFERENCE.sub(lambda found: "" if found[1] else found[0], text)
