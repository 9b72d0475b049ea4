"""What a program sees of the engine: four verbs, each with a stable key.

A run replays from the top after a wait, a crash or a resume. Recorded keys return at once, so a program must
take the same path each time: anything that could differ, such as the clock or a search, goes through `step`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import orjson
from django.utils import timezone
from pydantic import BaseModel

from runs.engine import children, journal, ledger, lifecycle
from runs.engine.batches.joining import until_quiet, wait_in_batch
from runs.engine.calls import Call, Overran
from runs.engine.children import Child, ChildRun, Terms
from runs.engine.journal import Journal
from runs.engine.lease import Lease
from runs.engine.lifecycle import ClaimedRun
from runs.engine.outcomes import CallFailed, Interrupt, OutOfMoney, Parked
from runs.engine.transaction import Transaction
from runs.llm.prompt import FRAMING_TOKENS, Message, Prompt, fingerprint
from runs.llm.reply import Reply
from runs.models import SpanState
from runs.models.bulk import Row
from runs.models.fields import to_json
from runs.models.run import can_resume

if TYPE_CHECKING:
    from runs.engine.worker import Worker

T = TypeVar("T")
Plan = TypeVar("Plan", bound=BaseModel)
SPAWN_CHUNK = 1000


@dataclass(frozen=True, slots=True)
class _Turn:
    key: str
    prompt: Prompt
    messages: list[Message]
    tokens: int


class Context:
    def __init__(self, worker: "Worker", run: ClaimedRun, lease: Lease, recorded: Journal) -> None:
        self.run = run
        self._worker = worker
        self._lease = lease
        self._journal = recorded
        self._last_turn: _Turn | None = None

    async def step(self, key: str, work: Callable[[], Any], kind: str = "step", request: Any = None) -> Any:
        """Runs blocking `work` on a thread and records its JSON result. `request` says what was asked."""
        span = self._new_span(key, kind, request)
        if entry := self._journal.recorded(key, span["fingerprint"]):
            return entry.reply
        return self._record(span, await self.read(work))

    def note(self, key: str, value: Any, kind: str = "event", request: Any = None) -> Any:
        """A step whose result is already at hand. On a replay, the recorded value is returned instead."""
        span = self._new_span(key, kind, request)
        if entry := self._journal.recorded(key, span["fingerprint"]):
            return entry.reply
        return self._record(span, value)

    async def write(self, key: str, work: Callable[[Transaction], Any], kind: str = "step", request: Any = None) -> Any:
        """A step that changes rows. It commits together with its record, so it happens exactly once. Keep it short."""
        span = self._new_span(key, kind, request)
        if entry := self._journal.recorded(key, span["fingerprint"]):
            return entry.reply

        def apply(tx: Transaction, lease: Lease) -> str:
            lease.require(tx)
            result = to_json(work(tx))
            journal.record(tx, lease, span | {"reply": result})
            return result

        return orjson.loads(await self._worker.writer.commit(self._lease, apply))

    async def change(self, work: Callable[[Transaction], T]) -> T:
        """A write that is not recorded, so a replay makes it again: for one that the rows themselves make harmless."""

        def apply(tx: Transaction, lease: Lease) -> T:
            lease.require(tx)
            return work(tx)

        return await self._worker.writer.commit(self._lease, apply)

    async def money_left(self, key: str) -> int:
        """What this run could still spend under its tightest cap, as a recorded step."""
        return await self.write(key, lambda tx: max(0, min(limit.unspent for limit in ledger.limits(tx, self.run.id))))

    async def call(
        self, key: str, prompt: Prompt, messages: list[Message], headroom: int = 0, tools_off: bool = False
    ) -> Reply:
        """One model call. Raises CallFailed, or OutOfMoney unless its hold fits with `headroom` to spare."""
        await self._worker.caller.connect()
        body = prompt.encode(messages, tools_off)
        asked = fingerprint(body)
        if entry := self._journal.recorded(key, asked):
            if entry.state != SpanState.DONE:
                raise (OutOfMoney if entry.state == SpanState.REFUSED else CallFailed)(entry.error)
            reply = Reply.model_validate(entry.reply)
        else:
            # A batch is sent long after this execution has ended, so its span holds the whole conversation.
            after, added = (None, messages) if prompt.model.batched else self._added(prompt, messages)
            request = to_json({"after": after and after.key, "messages": added})
            span = {"fingerprint": asked, "model": prompt.model.id, "prompt_id": prompt.digest, "request": request}
            most = prompt.most(self.input_bound(prompt, messages), tools_off)
            call = Call(key, prompt, body, most, headroom, span)
            if prompt.model.batched:
                await wait_in_batch(self._worker, self._lease, self._journal, call)
            reply = await self._worker.caller.call(self._lease, call, self._journal.next_attempt(key))
        self._last_turn = _Turn(key, prompt, list(messages), reply.tokens.prompt + reply.tokens.output)
        return reply

    def input_bound(self, prompt: Prompt, messages: list[Message]) -> int:
        """At most how many tokens a call would send: the last turn's count plus the bytes added since."""
        after, added = self._added(prompt, messages)
        return (after.tokens + FRAMING_TOKENS if after else prompt.input_bound) + len(orjson.dumps(added))

    async def spawn(
        self, wanted: Iterable[Child], window: int = 0, reserve: int = 0, calls_each: int = 0, here: bool = False
    ) -> list[ChildRun]:
        """Gets or creates children; after a resume it also reopens those that did not finish whole.

        At most `window` children are active at once (0 for no limit), and `reserve` is kept back from them all.
        Given `calls_each`, how many calls a child makes at once, the window follows the live workers' slots instead.
        With `here`, for brief children and no window, new ones execute on this worker at once, and not by the queue.
        """
        window = children.window_to_fill(self.call_slots, calls_each) if calls_each else window
        terms = Terms(window, calls_each, reserve)
        known = self._journal.children
        spawned: list[ChildRun] = []
        new: dict[str, Child] = {}
        redo: dict[str, Child] = {}
        for child in wanted:
            seen = known.get(child.key)
            if seen is None or (seen.resumes < self.run.resumes and can_resume(seen.status, seen.partial)):
                run_id = seen.id if seen else f"{self.run.id}-{len(known) + 1}"
                (redo if seen else new)[run_id] = child
                made = known[child.key] = ChildRun(run_id, child.key, child.item_id, resumes=self.run.resumes)
                if child.answered and not seen:
                    made.status, made.output = "done", child.answered.output
            spawned.append(known[child.key])
            if len(new) + len(redo) == SPAWN_CHUNK:
                await self._worker.writer.commit(self._lease, children.spawn, new, redo, terms)
                new, redo = {}, {}
        if new and here and not window:
            await self._execute_here(new, redo, terms)
        elif any(child.answered for child in new.values()):
            # The program will not park for these, and may go straight on to read their rows.
            await self._worker.writer.commit(self._lease, children.spawn, new, redo, terms)
        elif new or redo:
            self._worker.writer.commit_later(self._lease, children.spawn, new, redo, terms)
        return spawned

    async def wait(self, awaited: Sequence[ChildRun]) -> Sequence[ChildRun]:
        """Returns once these children have ended. Until then the run is only a row, and it replays when woken."""
        if active := sum(child.is_active for child in awaited):
            raise Parked(on_any=active < sum(child.is_active for child in self.children))
        return awaited

    async def wait_for_news(self, until: datetime | None = None) -> NoReturn:
        """Parks until any child ends, `children.wake` is called, or the time comes. The run then replays."""
        raise Parked(on_any=True, until=until)

    async def let_children_start(self) -> None:
        """Waits until those spawned so far have ended or parked. It paces a fan-out that can have no window."""
        await self._worker.writer.commit(self._lease, lambda tx, lease: lease.require(tx))
        await until_quiet(self._worker, self.run.id)

    @property
    def children(self) -> list[ChildRun]:
        return list(self._journal.children.values())

    @property
    def call_slots(self) -> int:
        """How many calls the workers that may execute this tree can have under way together."""
        return self._worker.capacity.all_slots

    async def read(self, work: Callable[[], T]) -> T:
        """Blocking work that is not recorded: for data that never changes, or that the program reads anew by design."""
        return await self._worker.reader.run(work)

    async def plan(self, run_id: str, plan_type: type[Plan]) -> Plan:
        """The frozen spec of a run, usually an ancestor, parsed once for each worker."""
        return await self._worker.plans.get(run_id, plan_type)

    async def gather(self, *branches: Awaitable[T]) -> list[T]:
        """Runs verbs side by side. Every branch finishes before anything is raised, so no call is left unsettled."""
        results = await asyncio.gather(*branches, return_exceptions=True)
        errors = [result for result in results if isinstance(result, BaseException)]
        if errors:
            raise max(errors, key=lambda error: (isinstance(error, Overran), isinstance(error, Interrupt)))
        return [result for result in results if not isinstance(result, BaseException)]

    async def _execute_here(self, new: dict[str, Child], redo: dict[str, Child], terms: Terms) -> None:
        runs = await self._worker.writer.commit(self._lease, lifecycle.spawn_claimed, new, redo, terms)
        for run, ended in zip(runs, await self._worker.execute_children(self._lease, runs), strict=True):
            if ended:  # Any other has parked or was stopped, and `wait` waits for it as usual.
                seen = self._journal.children[new[run.id].key]
                seen.status, seen.reason, seen.partial, output, seen.cost = ended
                seen.output = output and orjson.loads(output)

    def _added(self, prompt: Prompt, messages: list[Message]) -> tuple[_Turn | None, list[Message]]:
        """A conversation's history is stored once: each span holds only what its turn added."""
        last = self._last_turn
        if last and last.prompt == prompt and messages[: len(last.messages)] == last.messages:
            return last, messages[len(last.messages) :]
        return None, messages

    def _new_span(self, key: str, kind: str, request: Any) -> Row:
        asked = None if request is None else to_json(request)
        return {
            "key": key,
            "attempt": self._journal.next_attempt(key),
            "kind": kind,
            "request": asked,
            "fingerprint": fingerprint(asked.encode()) if asked else "",
            "started_at": timezone.now(),
        }

    def _record(self, span: Row, value: Any) -> Any:
        """Returns the value as a replay would see it, after a trip through JSON."""
        result = to_json(value)
        self._worker.writer.commit_later(self._lease, journal.record, span | {"reply": result})
        return orjson.loads(result)
