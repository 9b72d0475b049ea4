"""The Message Batches routes. A batch runs when it is next asked about, unless the test keeps it `waiting`."""

import asyncio
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import orjson
from aiohttp import web

from tests.messages_server import rules
from tests.messages_server.script import Cut, Fault, Request

CUSTOM_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MAX_REQUESTS = 100_000
SHARE_OF_PRICE = Fraction(1, 2)
ENDINGS = ("succeeded", "errored", "canceled", "expired")


class Expired:
    """A script's answer for a request that the batch never got to."""


@dataclass
class Batch:
    id: str
    requests: dict
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    cancelled: bool = False
    results: dict | None = None


class Batches:
    """Queue answers to submissions in `faults`: a Fault, or a Cut, which accepts the batch and loses the reply."""

    def __init__(self, server, error_response):
        self.made = []
        self.faults = []
        self.waiting = False
        self.answers_submissions = True
        self.run_before_cancel = 0  # How many of a cancelled batch's requests had run, and are billed.
        self._server = server
        self._error = error_response

    def add_routes(self, router):
        router.add_post("/v1/messages/batches", self._submit)
        router.add_get("/v1/messages/batches", self._list)
        router.add_get("/v1/messages/batches/{id}", self._retrieve)
        router.add_post("/v1/messages/batches/{id}/cancel", self._cancel)
        router.add_get("/v1/messages/batches/{id}/results", self._results)

    def add(self, requests):
        self.made.append(Batch(f"msgbatch_{len(self.made) + 1}", requests))
        return self.made[-1]

    async def _submit(self, http):
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Fault):
            return self._error(fault)
        sent = orjson.loads(await http.read())["requests"]
        requests = {each["custom_id"]: Request(each["params"]) for each in sent}
        try:
            rules.require(0 < len(sent) <= MAX_REQUESTS, "requests: between 1 and 100,000")
            rules.require(len(requests) == len(sent), "custom_id must be unique")
            for custom_id, request in requests.items():
                rules.require(CUSTOM_ID.fullmatch(custom_id), f"custom_id: {custom_id} is not allowed")
                rules.require(request.body.get("max_tokens"), "max_tokens: at least 1 in a batch")
                rules.check(request.body, orjson.dumps(request.body))
        except rules.Rejected as rejection:
            self._server.rejected.append(str(rejection))
            return self._error(Fault(400, "invalid_request_error", str(rejection)))
        batch = self.add(requests)
        while not self.answers_submissions and http.transport:
            await asyncio.sleep(0.02)
        if isinstance(fault, Cut) and http.transport:
            http.transport.abort()
        return web.json_response(self._describe(batch))

    async def _list(self, http):
        newest_first = self.made[::-1]
        ids = [batch.id for batch in newest_first]
        start = ids.index(http.query["after_id"]) + 1 if "after_id" in http.query else 0
        end = start + int(http.query.get("limit", 20))
        data = [self._describe(self._advance(batch)) for batch in newest_first[start:end]]
        edges = {"first_id": data[0]["id"], "last_id": data[-1]["id"]} if data else {"first_id": None, "last_id": None}
        return web.json_response({"data": data, "has_more": end < len(ids), **edges})

    async def _retrieve(self, http):
        return web.json_response(self._describe(self._advance(self._named(http))))

    async def _cancel(self, http):
        batch = self._named(http)
        batch.cancelled = True
        return web.json_response(self._describe(batch))

    async def _results(self, http):
        if (results := self._named(http).results) is None:
            raise web.HTTPNotFound
        lines = [orjson.dumps({"custom_id": custom_id, "result": result}) for custom_id, result in results.items()]
        random.Random(0).shuffle(lines)
        return web.Response(body=b"\n".join(lines), content_type="application/x-jsonl")

    def _named(self, http):
        for batch in self.made:
            if batch.id == http.match_info["id"]:
                return batch
        raise web.HTTPNotFound

    def _advance(self, batch):
        if batch.results is None and (batch.cancelled or not self.waiting):
            ran = self.run_before_cancel if batch.cancelled else len(batch.requests)
            batch.results = {
                custom_id: self._run(request) if place < ran else {"type": "canceled"}
                for place, (custom_id, request) in enumerate(batch.requests.items())
            }
        return batch

    def _run(self, request):
        answer = self._server.script(request)
        if isinstance(answer, Expired):
            return {"type": "expired"}
        if isinstance(answer, Fault):
            error = {"type": "error", "error": {"type": answer.type, "message": answer.message}}
            return {"type": "errored", "error": error}
        return {"type": "succeeded", "message": self._server.answer_in_batch(request, answer, SHARE_OF_PRICE)}

    def _describe(self, batch):
        ended = batch.results is not None
        counts = Counter(result["type"] for result in (batch.results or {}).values())
        return {
            "id": batch.id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "canceling" if batch.cancelled else "in_progress",
            "request_counts": {"processing": 0 if ended else len(batch.requests)} | {e: counts[e] for e in ENDINGS},
            "created_at": batch.created_at.isoformat(),
            "expires_at": (batch.created_at + timedelta(days=1)).isoformat(),
            "results_url": f"{self._server.url}/v1/messages/batches/{batch.id}/results" if ended else None,
        }
