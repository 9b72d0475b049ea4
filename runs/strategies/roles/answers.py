"""What the roles are asked to answer with, and what is kept of it once it has been checked."""

from functools import cache
from typing import Any

from pydantic import BaseModel, Field, create_model

from runs.sources.citations import Citation, Claim, RejectedClaim
from runs.strategies.roles.plan import Source


class PlainClaim(BaseModel):
    text: str


class WebClaim(BaseModel):
    text: str
    urls: list[str]


class Dispute(BaseModel):
    claim: int = Field(description="The number of another role's claim.")
    why: str


class Side(BaseModel):
    role: str
    position: str


class Contradiction(BaseModel):
    topic: str
    disputed_claims: list[int] = Field(description="The numbers of the disputed claims that this deals with.")
    sides: list[Side]
    resolved: bool
    resolution: str = Field(description="How it was settled, or what would settle it.")


class Synthesis(BaseModel):
    answer: str = Field(min_length=1)
    used_claims: list[int]
    contradictions: list[Contradiction]
    gaps: list[str]


class Briefing(BaseModel):
    field: str = Field(max_length=200)
    brief: str = Field(max_length=1500)


@cache
def draft_of(source: Source, reviews: bool) -> type[BaseModel]:
    """What a role may say. Anything else in its reply, such as citations that nothing would check, is dropped."""
    claim = {"project": Claim, "web": WebClaim, "memory": PlainClaim}[source]
    fields: dict[str, Any] = {"summary": str, "claims": list[claim], "gaps": list[str]}  # type: ignore[valid-type]
    if reviews:
        fields["disputes"] = list[Dispute]
    return create_model("Findings", **fields)


@cache
def findings_schema(source: Source, reviews: bool) -> dict[str, Any]:
    return draft_of(source, reviews).model_json_schema()


class KeptClaim(BaseModel):
    text: str
    citations: list[Citation] = []
    urls: list[str] = []
    role: str = ""
    number: int = 0
    used: bool = False
    disputed: bool = False


class Findings(BaseModel):
    """The output of a role's run."""

    summary: str
    claims: list[KeptClaim] = []
    rejected_claims: list[RejectedClaim] = []
    disputes: list[Dispute] = []
    gaps: list[str] = []
    field: str = ""
    citations: int = 0
    citations_passed: int = 0
