"""The Anthropic SDK, with its retries off. Slow to import: only a worker with a provider loads it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import aiohttp
import anthropic
import httpx2
from pydantic import ValidationError

from runs.llm.faults import CallFault, Remedy
from runs.llm.provider import Provider
from runs.llm.reply import Reply

SPEND_LIMIT = "spend_limit_reached"
NEEDS_A_PERSON = {
    401: "The provider rejected the key. Check ANTHROPIC_API_KEY",
    402: "The provider's account has no credit left",
    403: "The key may not make this request",
    404: "The provider does not know this model or address",
}
UNSENDABLE_KEY = "ANTHROPIC_API_KEY holds a character that no key has, such as a curly quote or a line break"
# The model may have answered behind a gateway that gave up.
GATEWAY_STATUSES = {408, 499, 502, 504}
NEARLY_SPENT = 0.02


class _Sdk(anthropic.AsyncAnthropic):
    @cached_property
    def default_headers(self) -> dict[str, str | anthropic.Omit]:
        """Without those that describe this machine. The SDK goes over every header several times in each call."""
        return {name: value for name, value in super().default_headers.items() if not name.startswith("X-Stainless")}


class Client:
    def __init__(self, provider: Provider, timeout: float, nearly_spent: Callable[[], None]) -> None:
        self._nearly_spent = nearly_spent
        self._provider = provider
        self._key_is_sendable = provider.key.isascii() and provider.key.isprintable()
        self.sdk = _Sdk(
            # An explicit key keeps the SDK from looking for credentials elsewhere on the machine.
            api_key=provider.key or "none",
            base_url=provider.base_url,
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=10),
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(),
        )
        self._messages_url = str(self.sdk.base_url.join("v1/messages"))
        # For each of these that is left out, the SDK copies or generates a default on every call.
        self._options = anthropic.RequestOptions(
            headers={}, max_retries=0, timeout=self.sdk.timeout, idempotency_key=""
        )

    async def send(self, body: bytes) -> Reply:
        """The untyped `post` skips the SDK's walk over the request, which costs more than the rest of a call."""
        with self.faults():
            response = await self.sdk.post(
                self._messages_url, content=body, cast_to=httpx2.Response, options=self._options
            )
            if _is_nearly_spent(response.headers):
                self._nearly_spent()
            return Reply.model_validate_json(response.content)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turns whatever goes wrong with a request into a CallFault."""
        if not self._key_is_sendable:
            raise CallFault(UNSENDABLE_KEY, Remedy.PAUSE)
        try:
            yield
        except anthropic.APIStatusError as error:
            raise self._status_fault(error) from None
        except anthropic.APIConnectionError as error:
            raise _connection_fault(error) from None
        except ValidationError:
            raise CallFault("The provider's reply was not a Messages reply", Remedy.RETRY, maybe_billed=True) from None

    async def close(self) -> None:
        await self.sdk.close()

    def _status_fault(self, error: anthropic.APIStatusError) -> CallFault:
        status = error.status_code
        message = self._provider.redact(str(error.api_message or error.response.reason_phrase))[:300]
        message = "".join(char if char.isprintable() else " " for char in message)  # It will be stored.
        said = f"{status}: {message.rstrip('.')}"
        if (error.error_code or "").endswith(SPEND_LIMIT):
            return CallFault(f"The provider's spend limit was reached ({said})", Remedy.PAUSE)
        if error.type == "billing_error" or "credit balance" in message:
            return CallFault(f"{NEEDS_A_PERSON[402]} ({said})", Remedy.PAUSE)
        if status in NEEDS_A_PERSON:
            return CallFault(f"{NEEDS_A_PERSON[status]} ({said})", Remedy.PAUSE)
        if status in (429, 503, 529):
            wait = error.response.headers.get("retry-after", "")
            seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else None
            return CallFault(f"The provider is busy ({said})", Remedy.SLOW_DOWN, False, seconds, status == 429)
        if status >= 500 or status in GATEWAY_STATUSES:
            maybe_billed = status in GATEWAY_STATUSES or error.type is None
            return CallFault(f"The provider failed ({said})", Remedy.RETRY, maybe_billed)
        return CallFault(f"The provider rejected the request ({said})", Remedy.GIVE_UP)


def _is_nearly_spent(headers: httpx2.Headers) -> bool:
    for allowance in ("requests", "tokens"):  # "tokens" reports whichever limit on tokens is tightest.
        left = headers.get(f"anthropic-ratelimit-{allowance}-remaining", "")
        limit = headers.get(f"anthropic-ratelimit-{allowance}-limit", "") if left else ""
        if left.isdecimal() and limit.isdecimal() and int(left) < NEARLY_SPENT * int(limit):
            return True
    return False


def _connection_fault(error: BaseException) -> CallFault:
    cause: BaseException | None = error
    while cause:
        # Only a connection that never opened is sure to have cost nothing.
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.InvalidURL):
            return CallFault(
                "The provider cannot be reached. Check the network and ANTHROPIC_BASE_URL", Remedy.RECONNECT
            )
        cause = cause.__cause__
    timed_out = isinstance(error, anthropic.APITimeoutError)
    return CallFault("The call timed out" if timed_out else "The connection was cut", Remedy.RETRY, maybe_billed=True)
