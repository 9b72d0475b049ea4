import asyncio
import inspect
import threading

import orjson
import uvloop
from aiohttp import web

from tests.messages_server import billing, rules
from tests.messages_server.batches import Batches
from tests.messages_server.replies import build_reply
from tests.messages_server.script import Cut, Fault, Garbage, Request, Say, default_script

KEY = "dummy-key-for-the-scripted-server"


class MessagesServer:
    """Set `script` (it may be async) and `latency`; queue one-off answers in `faults`; read `bill` in nano-dollars."""

    def __init__(self, keep_requests=True):
        self.script = default_script
        self.latency = 0.0
        self.faults = []
        self.key = KEY
        self.may_think = True
        self.prices = dict(billing.PRICES)
        self.requests = []
        self.billed = []
        self.rejected = []
        self.bill = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self.batches = Batches(self, error_response)
        self._keep_requests = keep_requests
        self._cache = billing.PromptCache()
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="messages-server", daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def answer_in_batch(self, request, answer, share_of_price):
        usage, prefixes = self._cache.count(request.body)
        self._cache.store(prefixes)
        reply = build_reply(request.body, answer if isinstance(answer, Say) else Say(answer), usage, self.may_think)
        self.bill += billing.cost(self.prices, request.model, reply["usage"]) * share_of_price
        return reply

    async def _close(self):
        await self._runner.cleanup()
        # A script may still be holding back its reply to a client that has gone.
        left = asyncio.all_tasks() - {asyncio.current_task()}
        for task in left:
            task.cancel()
        if left:
            await asyncio.wait(left, timeout=1)

    async def _listen(self):
        app = web.Application(client_max_size=256 * 2**20)
        app.router.add_post("/v1/messages", self._messages)
        self.batches.add_routes(app.router)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _messages(self, http):
        sent_key = http.headers.get("x-api-key") or http.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and sent_key != self.key:
            return error_response(Fault(401, "authentication_error", f"Invalid key {sent_key}"))
        raw = await http.read()
        request = Request(orjson.loads(raw))
        if request.model not in self.prices:
            return error_response(Fault(404, "not_found_error", f"model: {request.model}"))
        try:
            rules.require(http.content_type == "application/json", "The body must be application/json")
            rules.check(request.body, raw)
        except rules.Rejected as rejection:
            self.rejected.append(str(rejection))
            return error_response(Fault(400, "invalid_request_error", str(rejection)))
        if self._keep_requests:
            self.requests.append(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return await self._answer(http, request)
        finally:
            self.in_flight -= 1

    async def _answer(self, http, request):
        answer = self.faults.pop(0) if self.faults else self.script(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, Fault):
            return error_response(answer)
        say = answer if isinstance(answer, Say) else Say("lost" if isinstance(answer, Cut | Garbage) else answer)
        usage, prefixes = self._cache.count(request.body)
        reply = build_reply(request.body, say, usage, self.may_think)
        # The bill is run up before the wait: a client that gives up or dies still pays.
        self.bill += billing.cost(self.prices, request.model, reply["usage"])
        if self._keep_requests:
            self.billed.append(reply["usage"])
        if latency := self.latency if say.latency is None else say.latency:
            await asyncio.sleep(latency)
        self._cache.store(prefixes)
        if isinstance(answer, Cut) and http.transport:  # The client may be dead already.
            http.transport.abort()
        body = b"<html>Oops" if isinstance(answer, Garbage) else orjson.dumps(reply)
        return web.Response(body=body, content_type="application/json", headers=say.headers)


def error_response(fault):
    details = {"details": {"error_code": fault.code}} if fault.code else {}
    headers = {} if fault.retry_after is None else {"retry-after": str(fault.retry_after)}
    error = {"type": fault.type, "message": fault.message, **details}
    return web.json_response({"type": "error", "error": error}, status=fault.status, headers=headers)
