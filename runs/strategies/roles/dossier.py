"""What the roles have found so far, with the claims numbered through all of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from runs.engine.children import ChildRun
from runs.models import Run, Status
from runs.strategies.roles.answers import Findings, KeptClaim
from runs.strategies.roles.plan import Role

QUOTE_CHARACTERS = 240


@dataclass
class Part:
    role: Role
    run: ChildRun | Run
    findings: Findings | None = None

    @property
    def outcome(self) -> str:
        return "partial" if self.run.status == Status.DONE and self.run.partial else self.run.status


@dataclass
class Dossier:
    parts: list[Part] = field(default_factory=list)
    claims: list[KeptClaim] = field(default_factory=list)

    def add(self, role: Role, run: ChildRun | Run) -> None:
        findings = Findings.model_validate(run.output) if run.status == Status.DONE else None
        self.parts.append(Part(role, run, findings))
        if findings is None:
            return
        seen = {claim.number: claim for claim in self.claims if claim.role in self._researchers}
        findings.disputes = [dispute for dispute in findings.disputes if dispute.claim in seen]
        for dispute in findings.disputes:
            seen[dispute.claim].disputed = True
        for claim in findings.claims:
            self.claims.append(claim)
            claim.role, claim.number = role.name, len(self.claims)

    @property
    def reported(self) -> list[tuple[Role, Findings]]:
        return [(part.role, part.findings) for part in self.parts if part.findings]

    def text(self, most_bytes: int) -> str:
        """If it is too long, quotes go first, and then the ends of the longest parts."""
        whole = "\n\n".join("\n".join(_lines(part, quotes=True)) for part in self.parts)
        if len(whole.encode()) <= most_bytes:
            return whole
        texts = ["\n".join(_lines(part, quotes=False)).encode() for part in self.parts]
        for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
            texts[index] = texts[index][: max(most_bytes // (len(texts) - done) - 2, 0)]
            most_bytes -= len(texts[index]) + 2
        return b"\n\n".join(texts).decode(errors="ignore")

    @property
    def _researchers(self) -> set[str]:
        return {part.role.name for part in self.parts if part.role.stage == "research"}


def _lines(part: Part, quotes: bool) -> Iterator[str]:
    yield f"## {part.role.title} (source: {part.role.source})"
    if (findings := part.findings) is None:
        yield "It did not report."
        return
    yield from (f"Disputes [{dispute.claim}]: {dispute.why}" for dispute in findings.disputes)
    for claim in findings.claims:
        yield f"[{claim.number}] {claim.text} {' '.join(claim.urls)}".rstrip()
        for cited in claim.citations if quotes else ():
            quote = " ".join(cited.quote.split())[:QUOTE_CHARACTERS]
            yield f"    {cited.path}:{cited.start_line}-{cited.end_line}: {quote}"
    if findings.rejected_claims:
        yield "Some of its claims failed their checks, and its summary may repeat them. Trust only the numbered claims."
    yield f"Summary: {findings.summary}"
    yield from (f"Gap: {gap}" for gap in findings.gaps)
