"""Holds a reader's reply to its contract, and makes of it a report that is safe to show the lead."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from runs.sources.citations import Checked, Citation, Claim, RejectedClaim
from runs.strategies.research.findings import Finding, ReaderReport, Verdict
from runs.strategies.research.plan import MOST_CLAIMS, MOST_FOLLOW_UPS, Contract
from runs.strategies.research.prose import Withheld, cut_to, without_unchecked_references, word_count

NAMED_REJECTIONS = 8
SHORTEST_GAP = 8
VAGUE_GAP = re.compile(
    r"\W*(none\b|n/a|nothing\b|no (\w+ )?gaps?\b|(more|further) (research|reading|investigation|details?)\b)", re.I
)


class Draft(BaseModel):
    """A reader's reply, before any check."""

    summary: dict[str, object]
    claims: list[Claim]
    gaps: list[str]
    long_report: str

    def sections(self, contract: Contract) -> dict[str, str]:
        return {title: str(self.summary[key]).strip() for key, title in contract.titles.items()}

    def words(self, contract: Contract) -> int:
        return word_count([*self.sections(contract).values(), *(claim.text for claim in self.claims), *self.gaps])

    @property
    def specific_gaps(self) -> list[str]:
        gaps = (" ".join(gap.split()) for gap in self.gaps)
        return [gap for gap in gaps if len(gap) >= SHORTEST_GAP and not VAGUE_GAP.match(gap)][:MOST_FOLLOW_UPS]


def citations_of(claims: Iterable[Claim | RejectedClaim]) -> list[Citation]:
    return [citation for claim in claims for citation in claim.citations]


def breaches(contract: Contract, draft: Draft, checked: Checked) -> str:
    problems = [f"the section “{title}” is empty" for title, text in draft.sections(contract).items() if not text]
    if (words := draft.words(contract)) > contract.max_words:
        problems.append(f"it has {words:,} words, and {contract.max_words:,} are allowed")
    if len(draft.claims) > MOST_CLAIMS:
        problems.append(f"it has {len(draft.claims)} claims, and {MOST_CLAIMS} are allowed")
    # A reader that found nothing is not pressed to cite something.
    if draft.claims and (cited := len(citations_of(checked.passed))) < contract.min_citations:
        problems.append(f"{cited} of the {contract.min_citations} citations that it needs hold")
    problems += [
        f"the claim “{claim.text[:60]}” was rejected ({claim.reason.rstrip('.')})"
        for claim in checked.rejected[:NAMED_REJECTIONS]
    ]
    return "; ".join(problems)


def enforce(
    contract: Contract,
    draft: Draft,
    claims: list[Finding],
    rejected: list[RejectedClaim],
    file_texts: Iterable[str],
    real_places: Iterable[Citation],
) -> ReaderReport:
    """Whatever the reader wrote, the report is within its length and holds file text only in checked quotes.

    A gap asserts nothing, so it may also point to `real_places`, which is where wave 2 should look.
    """
    claims = claims[:MOST_CLAIMS]
    citations = citations_of(claims)
    quotes = [citation.quote for citation in citations]
    copies = Withheld(file_texts, but=quotes)
    # A summary may repeat what was thrown out.
    falsehoods = Withheld(
        [*(claim.text for claim in rejected), *(citation.quote for citation in citations_of(rejected))],
        but=[*quotes, *(claim.text for claim in claims)],
    )

    sections = draft.sections(contract)
    texts = [*map(falsehoods.removed_from, sections.values()), *(claim.text for claim in claims)]
    texts = [without_unchecked_references(copies.removed_from(text), citations) for text in texts]
    places = [*citations, *real_places]
    texts += [without_unchecked_references(copies.removed_from(gap), places) for gap in draft.specific_gaps]
    cut = iter(cut_to(texts, contract.max_words))
    return ReaderReport(
        summary={title: next(cut) for title in sections},
        claims=[claim.model_copy(update={"text": next(cut)}) for claim in claims],
        gaps=list(cut),
        rejected_claims=rejected,
        long_report=draft.long_report.strip(),
        verdict=Verdict(words=draft.words(contract)),
    )
