"""The swarm's four model jobs. The quote prices the same agents that the run uses."""

from typing import Any

from runs.agents.agent import Agent
from runs.agents.project_tools import project_tools
from runs.llm.prices import Model
from runs.llm.prompt import prompt_text
from runs.strategies.research.plan import FEWEST_READERS, MOST_CLAIMS, Contract

READER, SPLIT, ANSWER, JUDGE = (prompt_text(__file__, name) for name in ("reader", "split", "answer", "judge"))
TURNS, SINGLE_READER_TURNS = 8, 24
TOKENS_PER_WORD = 2
# For quotes and the long report, which the contract's length does not count.
UNCOUNTED_TOKENS = 5000
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _fitted(model: Model, max_tokens: int) -> int:
    """A small server's window must also hold the request."""
    return min(max_tokens, model.context_window // 4)


def reader_turns(alone: bool) -> int:
    return SINGLE_READER_TURNS if alone else TURNS


def reader_agent(model: Model, contract: Contract, max_turns: int, snapshot_id: str = "") -> Agent:
    system = READER.format(
        sections=", ".join(f'"{key}" ({title})' for key, title in contract.titles.items()),
        most_claims=MOST_CLAIMS,
        min_citations=contract.min_citations,
        max_words=contract.max_words,
    )
    citation = _object(path=TEXT, start_line=NUMBER, end_line=NUMBER, quote=TEXT)
    schema = _object(
        summary=_object(**dict.fromkeys(contract.titles, TEXT)),
        claims=_list(_object(text=TEXT, citations=_list(citation))),
        gaps=_list(TEXT),
        long_report=TEXT,
    )
    max_tokens = _fitted(model, contract.max_words * TOKENS_PER_WORD + UNCOUNTED_TOKENS)
    return Agent(model, system, project_tools(snapshot_id), schema, max_turns, max_tokens)


def splitting_agent(model: Model, most: int) -> Agent:
    system = SPLIT.format(fewest=FEWEST_READERS, most=most)
    return Agent(model, system, schema=_object(briefs=_list(TEXT)), max_tokens=_fitted(model, 600))


def answering_agent(model: Model) -> Agent:
    schema = _object(paragraphs=_list(_object(text=TEXT, claims=_list(NUMBER))))
    return Agent(model, ANSWER, schema=schema, max_tokens=_fitted(model, 2500))


def judging_agent(model: Model) -> Agent:
    verdict = {"type": "string", "enum": ["supported", "unsupported", "unchecked"]}
    schema = _object(verdicts=_list(_object(claim=NUMBER, verdict=verdict)))
    return Agent(model, JUDGE, schema=schema, max_tokens=_fitted(model, 600))
