"""Finds the citations in a conclusion's prose, and checks them."""

import re

from pydantic import BaseModel

from runs.refusal import BadInput
from runs.sources.citations import MAX_QUOTE_LINES, Citation, Claim, Quotable, RejectedClaim, check_claims
from runs.sources.contents import open_snapshot, split_lines
from runs.strategies.channel.plan import Evidence

FAILED_MARK = " [citation failed its check]"
CLAIM_CHARACTERS = 400
CITATION = re.compile(
    r"""
    (?<![\w./:@+-])
    (?: evidence:(?P<item>[\w-]*\w)
      | (?P<path>(?:issue|commit):\w+ | (?<=`)[^`:\n"]{1,300}(?=:\d[\d–-]*`) | [\w./@+-]{1,300})
        :(?P<lines>L?(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?)(?!\w) )
    `?
    # A quote may hold quotation marks of its own, so it ends at one that only punctuation follows.
    (?: [ :,(—–-]{0,3}[ (—]
        (?: "(?P<straight>.{1,2000}?)"(?=[.,;:!?)\]*_]*(?:[\s—–]|$)) | “(?P<curly>[^”]{1,2000})” ) )?
    """,
    re.VERBOSE | re.DOTALL,
)
FILE_NAME = re.compile(r"\S*(/\S*[A-Za-z]\S*|\.(?!(com|org|net|io|dev|local|internal)$)[A-Za-z]\w*)|(issue|commit):\w+")


class Conclusion(BaseModel):
    text: str
    snapshot_id: str = ""
    claims: list[Claim] = []
    rejected_claims: list[RejectedClaim] = []
    cited_evidence: list[str] = []


def check_conclusion(text: str, snapshot_id: str, evidence: list[Evidence]) -> Conclusion:
    """In the text, a citation that holds gets its true lines, and one that does not is marked."""
    found = Conclusion(text="", snapshot_id=snapshot_id)

    def check(match: re.Match[str]) -> str:
        quote = match["straight"] or match["curly"] or ""
        first = int(match["first"] or 0)
        path = match["path"] or f"evidence:{match['item']}"
        cited = Citation(path=path, start_line=first, end_line=int(match["last"] or first), quote=quote)
        claim = _sentence_around(match)
        try:
            if match["item"]:
                found.cited_evidence.append(_check_evidence(match["item"], quote, evidence))
                return match[0]
            if not _names_a_file(path, snapshot_id):
                return match[0]
            true = _check_file(cited, snapshot_id)
        except BadInput as refusal:
            found.rejected_claims.append(RejectedClaim(text=claim, citations=[cited], reason=refusal.detail))
            return match[0] + FAILED_MARK
        if found.claims and found.claims[-1].text == claim:
            found.claims[-1].citations.append(true)
        else:
            found.claims.append(Claim(text=claim, citations=[true]))
        lines = f"{true.start_line}-{true.end_line}" if true.end_line > true.start_line else str(true.start_line)
        return text[match.start() : match.start("lines")] + lines + text[match.end("lines") : match.end()]

    found.text = CITATION.sub(check, text)
    found.cited_evidence = list(dict.fromkeys(found.cited_evidence))
    return found


def _names_a_file(path: str, snapshot_id: str) -> bool:
    """A time of day, or a host with its port, is no citation."""
    return path in open_snapshot(snapshot_id).digests or bool(FILE_NAME.fullmatch(path.rpartition(" ")[2]))


def _check_file(cited: Citation, snapshot_id: str) -> Citation:
    """With no quote, the lines must exist, and they become the quote."""
    if not cited.quote:
        lines = open_snapshot(snapshot_id).lines(cited.path)
        if not 1 <= cited.start_line <= cited.end_line <= len(lines):
            raise BadInput(f"{cited.path} has lines 1 to {len(lines)}.")
        shown = lines[cited.start_line - 1 : cited.end_line][:MAX_QUOTE_LINES]
        cited = cited.model_copy(update={"quote": "\n".join(shown)})
    checked = check_claims(snapshot_id, [Claim(text="", citations=[cited])])
    if checked.rejected:
        raise BadInput(checked.rejected[0].reason)
    return checked.passed[0].citations[0]


def _check_evidence(item_id: str, quote: str, evidence: list[Evidence]) -> str:
    if not (item := next((item for item in evidence if item.id == item_id), None)):
        raise BadInput(f"No evidence has the id {item_id}.")
    if quote.strip() and not any(Quotable(split_lines(f"{item.title}\n{item.text}")).places(quote)):
        raise BadInput(f"The quote is not in {item_id}.")
    return item_id


def _sentence_around(match: re.Match[str]) -> str:
    """What the citation is offered for: its line up to the citation, less any citations before it."""
    line = match.string[: match.start()].rpartition("\n")[2][-3 * CLAIM_CHARACTERS :]
    before = CITATION.sub(lambda other: "" if other["straight"] or other["curly"] else other[0], line)
    before = before.removesuffix("`").strip(" ,;:([*-")
    return re.split(r"(?<=[.!?]) +(?=\w)", before)[-1][-CLAIM_CHARACTERS:] or match[0][:CLAIM_CHARACTERS]
