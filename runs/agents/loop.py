"""The one agent loop. Its only state is the message list, in which each reply stays as it came."""

from dataclasses import dataclass, replace
from typing import Any

from runs.agents.agent import Agent
from runs.agents.tools import answer_calls
from runs.engine.context import Context
from runs.engine.outcomes import OutOfMoney, RunStopped
from runs.llm.prompt import Message, prompt_text, user
from runs.llm.reply import Reply, closed
from runs.llm.schemas import UNUSABLE_STOPS, InvalidReply
from runs.models.fields import to_json

LAST_TURN = prompt_text(__file__, "last_turn")
RETRY = prompt_text(__file__, "retry")
SHORT_OF = {"turns": "your turns are used up", "money": "the budget is nearly spent", "context": "your context is full"}


@dataclass(frozen=True)
class Report:
    answer: Any  # None if a tool ended the conversation.
    messages: list[Message]
    short_of: str = ""  # "turns", "money" or "context", if that made it answer early.
    breach: str = ""  # What the agent's `check` still finds wrong after the retries.
    retries: int = 0
    keys: tuple[str, ...] = ()  # The calls that gave the answer, to discard if it is of no use as it is.


async def converse(ctx: Context, agent: Agent, opening: str, name: str = "") -> Report:
    """Talks until the agent answers. `name` keeps the keys of two conversations in one run apart.

    Raises RunStopped if no usable answer comes, and OutOfMoney if not even a last turn can be paid for.
    """
    messages = [user(opening)]
    for turn in range(1, agent.max_turns + 1):
        key = f"{name} turn {turn}".lstrip()
        reply, key, short_of = await _next_reply(ctx, agent, messages, key, turn == agent.max_turns)
        uses = reply.blocks("tool_use")
        if short_of or not agent.prompt.tools or reply.stop_reason in UNUSABLE_STOPS:
            break
        if not uses and reply.stop_reason != "pause_turn":
            break
        messages.append(reply.as_message())
        if uses:
            last_turn = agent.last_turn_hold(ctx.input_bound(agent.prompt, messages))
            results, ended = await answer_calls(ctx, agent.tools, key, uses, agent.turn_bytes, last_turn)
            messages.append(user(results))
            if ended:
                return Report(None, messages)
    return await _settle_on_answer(ctx, agent, messages, reply, key, short_of)


async def _next_reply(
    ctx: Context, agent: Agent, messages: list[Message], key: str, no_turns_left: bool
) -> tuple[Reply, str, str]:
    """An ordinary turn if a last one could still follow it, and otherwise that last one."""
    prompt = agent.prompt
    if not prompt.tools:
        return await ctx.call(key, prompt, messages), key, ""
    size = ctx.input_bound(prompt, messages)
    if no_turns_left:
        short_of = "turns"
    elif len(messages) > 1 and size + agent.growth + prompt.output_bound > agent.model.context_window:
        short_of = "context"
    elif not agent.must_answer:
        return await ctx.call(key, prompt, messages), key, ""
    else:
        try:
            return await ctx.call(key, prompt, messages, agent.last_turn_hold(size)), key, ""
        except OutOfMoney:
            short_of, key = "money", f"{key}, last"
    _interject(messages, LAST_TURN.format(why=SHORT_OF[short_of]))
    return await ctx.call(key, prompt, messages, tools_off=True), key, short_of


async def _settle_on_answer(
    ctx: Context, agent: Agent, messages: list[Message], reply: Reply, key: str, short_of: str
) -> Report:
    """Checks the answer, and sends it back with what is wrong. These retries are not turns."""
    keys, flawed = [key], None
    for retry in range(agent.output_retries + 1):
        # A reply with tool calls that will not be run cannot stay in the history.
        if not reply.blocks("tool_use") and reply.stop_reason != "schema_enforcement_failed":
            messages.append(reply.as_message())
        try:
            answer = _read(agent, reply)
        except InvalidReply as invalid:
            problem, hint = str(invalid), f" Its schema: {to_json(agent.schema)}" if agent.schema else ""
        else:
            problem, hint = await agent.check(answer) if agent.check else "", ""
            if not problem:
                ctx.note(f"{keys[-1]} accepted", {"kind": "output_validated"})
                return Report(answer, messages, short_of, retries=retry, keys=tuple(keys))
            flawed = Report(answer, messages, short_of, problem, retry)
        if retry == agent.output_retries or reply.stop_reason in ("refusal", "model_context_window_exceeded"):
            break
        ctx.note(f"{keys[-1]} sent back", {"kind": "output_retry", "errors": problem}, request=problem)
        _interject(messages, RETRY.format(problem=problem.rstrip(".")) + hint)
        keys.append(f"{key}, retry {retry + 1}")
        try:
            reply = await ctx.call(keys[-1], agent.prompt, messages, tools_off=True)
        except RunStopped:
            if flawed is None:
                raise
            break
    if flawed:
        return replace(flawed, keys=tuple(keys))
    raise RunStopped(f"No usable answer: {problem}.", discard=tuple(keys))


def _interject(messages: list[Message], text: str) -> None:
    """The last reply may have paused in mid-search, and will now not be continued."""
    messages[-1:] = [closed(messages[-1]), user(text)]


def _read(agent: Agent, reply: Reply) -> Any:
    if reply.stop_reason in UNUSABLE_STOPS:
        raise InvalidReply(UNUSABLE_STOPS[reply.stop_reason])
    if reply.blocks("tool_use"):
        raise InvalidReply("it called a tool instead of answering")
    if agent.answers:
        return agent.answers.read(reply)
    if agent.must_answer and not reply.text.strip():
        raise InvalidReply("the reply was empty")
    return reply.text
