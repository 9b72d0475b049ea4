"""Where briefs come from when no lead writes them: the user, a preset, or the question's own parts."""

import re
import tomllib
from pathlib import Path

from runs.strategies.research.plan import Brief, Contract, ResearchSpec

PRESETS = tomllib.loads((Path(__file__).parent / "presets.toml").read_text("utf-8"))
TITLE_LENGTH = 100
# Anything longer is a bug report or a log, whose sentences are not questions of their own.
LONGEST_SPLIT = 600
ASKS = (
    r"(?:how|what|where|when|why|which|who|whether|(?:do|does|is|are|can) (?:i|it|we|they|there)"
    r"|explain|describe|list|find|show|summari[sz]e|compare)\b"
)
SECOND_ASK = re.compile(
    rf"(?<=\?) (?=[^?]*\?|{ASKS})|(?:[.;]|,? and| as well as) (?:(?:also|then),? )?(?={ASKS})|,? and also ", re.I
)


def parts_of(question: str) -> list[str]:
    """The separate things that a question asks. "How and when is it sent?" is one."""
    if len(question) > LONGEST_SPLIT:
        return [question]
    parts = [part for part in SECOND_ASK.split(" ".join(question.split())) if len(part.split()) > 1]
    return parts if len(parts) > 1 else [question]


def flag(question: str) -> str:
    """A warning if a brief asks more than one thing."""
    first, *others = parts_of(question)
    return f"asks two things: “{first}” and “{others[0]}”. A reader does better with one." if others else ""


def title_of(question: str) -> str:
    line = question.strip().partition("\n")[0].strip()
    return line if len(line) <= TITLE_LENGTH else f"{line[: TITLE_LENGTH - 1]}…"


def brief_for(question: str, contract: Contract) -> Brief:
    return Brief(title=title_of(question), question=question, contract=contract)


def preset_briefs(preset: str, topic: str, contract: Contract) -> list[Brief]:
    return [
        Brief(**entry | {"query": f"{topic} {entry.get('query', '')}".strip()}, contract=contract)
        for entry in PRESETS[preset]
    ]


def given_briefs(spec: ResearchSpec) -> list[Brief]:
    if spec.single_reader:
        # It does the work of several, so it gets their room unless the user said otherwise.
        roomy = spec.contract.model_copy(update={"max_words": 1200})
        return [brief_for(spec.question, spec.contract if "max_words" in spec.contract.model_fields_set else roomy)]
    if spec.preset:
        return preset_briefs(spec.preset, spec.question, spec.contract)
    return [brief_for(brief.question, brief.contract or spec.contract) for brief in spec.briefs]


def extractive_briefs(question: str, contract: Contract) -> list[Brief]:
    """The whole question, then each of its parts, then the parts of the project that a ranking of code passes over."""
    whole, *elsewhere = preset_briefs("extractive", question, contract)
    parts = parts_of(question)
    return [whole, *(brief_for(part, contract) for part in parts if len(parts) > 1), *elsewhere]
