"""The features of the Messages API that swarms rely on. Each is tried through the code that swarms use for it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic import BaseModel

from runs.agents import web
from runs.agents.agent import Agent
from runs.agents.loop import converse
from runs.agents.tools import reading_tool
from runs.engine.context import Context
from runs.engine.outcomes import RunStopped
from runs.llm.prices import Model
from runs.llm.prompt import Prompt, WarmUp, prompt_text, user
from runs.llm.schemas import InvalidReply, Schema

QUESTIONS = {name: prompt_text(__file__, name) for name in ("reply", "schema", "tools", "web")}
QUESTION_BYTES = 200
SHORT_REPLY = 64
PASSWORD = "heron-47"
# No prompt names this field or its value, so only a server that applies the schema can give them.
UNGUESSABLE = {"type": "object", "required": ["bird"], "properties": {"bird": {"type": "string", "enum": [PASSWORD]}}}
ANY_PASSWORD = {"type": "object", "required": ["password"], "properties": {"password": {"type": "string"}}}
# Some 5,000 tokens: a prefix below a model's minimum is silently not cached.
LONG_PREFIX = " ".join(f"Line {number} is only padding." for number in range(800))


class NoArguments(BaseModel):
    pass


@dataclass(frozen=True)
class Feature:
    title: str
    without: str  # What a user loses if it fails.
    prompt: Callable[[Model], Prompt]
    attempt: Callable[[Context, Model], Awaitable[str]]  # Says what it saw, or raises RunStopped.
    calls: int = 1
    each_model: bool = False


def _short(model: Model) -> Prompt:
    return Prompt(model, "", SHORT_REPLY)


async def _reply(ctx: Context, model: Model) -> str:
    reply = await ctx.call("reply", _short(model), [user(QUESTIONS["reply"])])
    if not reply.text.strip() or not reply.tokens.prompt:
        raise RunStopped(f"The reply had no text or no token count (it stopped with {reply.stop_reason}).", ("reply",))
    return f"It answered, and counted {reply.tokens.prompt} tokens in and {reply.tokens.output} out."


def _structured(model: Model) -> Prompt:
    return Prompt(model, "", SHORT_REPLY, UNGUESSABLE)


async def _schema(ctx: Context, model: Model) -> str:
    reply = await ctx.call("reply", _structured(model), [user(QUESTIONS["schema"])])
    try:
        Schema(UNGUESSABLE).read(reply)
    except InvalidReply as invalid:
        raise RunStopped(f"The server did not apply the schema: {invalid}.", ("reply",)) from None
    return "The reply followed a schema that the prompt did not describe."


def _tool_user(model: Model) -> Agent:
    tool = reading_tool("password", "Returns the password.", NoArguments, lambda _: PASSWORD)
    return Agent(model, "", (tool,), ANY_PASSWORD, max_turns=2, max_tokens=4 * SHORT_REPLY, output_retries=0)


async def _tools(ctx: Context, model: Model) -> str:
    """The second turn sends thinking back and switches the tools off, as every agent's last turn does."""
    report = await converse(ctx, _tool_user(model), QUESTIONS["tools"])
    if PASSWORD not in report.answer["password"]:
        raise RunStopped("The model did not call the tool, or did not read its result.", ("turn 1", "turn 2"))
    return "It called a tool, and answered from the result on its last turn."


def _cached(model: Model) -> Prompt:
    return Prompt(model, LONG_PREFIX, SHORT_REPLY, UNGUESSABLE)


async def _cache(ctx: Context, model: Model) -> str:
    """As in a map: a call for one token warms the cache for the next."""
    keys, question = ("warm-up", "read"), [user(QUESTIONS["schema"])]
    await ctx.call(keys[0], WarmUp(model, LONG_PREFIX, 1, UNGUESSABLE), question)
    second = await ctx.call(keys[1], _cached(model), question)
    if not second.tokens.cache_read:
        raise RunStopped("The second call read nothing from the cache.", keys)
    return f"The second call read {second.tokens.cache_read:,} tokens from the cache."


def _browser(model: Model) -> Agent:
    agent = Agent(model, "", max_turns=web.TURNS, max_tokens=4 * SHORT_REPLY, server_tools=web.TOOLS, output_retries=0)
    return replace(agent, allowance=web.allowance(agent.prompt, QUESTION_BYTES))


async def _web(ctx: Context, model: Model) -> str:
    report = await converse(ctx, _browser(model), QUESTIONS["web"])
    if not (urls := web.returned_urls(report.messages)):
        raise RunStopped("Neither search nor fetch returned a page.", ("turn 1",))
    return f"Search and fetch returned {len(urls)} page{'s' * (len(urls) > 1)}."


# In the order of trial. A batch may take hours, so it comes last.
FEATURES = {
    "reply": Feature("A reply", "No swarm can use this model.", _short, _reply, each_model=True),
    "schema": Feature("Structured replies", "More replies will need a paid repair.", _structured, _schema),
    "tools": Feature(
        "Tools", "Only maps can use this model.", lambda model: _tool_user(model).prompt, _tools, 2, each_model=True
    ),
    "cache": Feature("Prompt caching", "Jobs will cost more than their quotes.", _cached, _cache, 2),
    "web": Feature("Web search and fetch", "Roles cannot use the web.", lambda model: _browser(model).prompt, _web),
    "batch": Feature("Batches", "Launch maps without batches.", _short, _reply),
}
