"""The Message Batches API. Like the client, it is slow to import."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import httpx2
from anthropic.types.messages import MessageBatch
from pydantic import BaseModel

from runs.llm.client import Client
from runs.llm.reply import Reply

LISTED_AT_ONCE = 100
UNANSWERED = {"canceled": "The batch was cancelled before this call ran", "expired": "The batch expired first"}


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    count: int
    ended: bool


class BatchResult(BaseModel):
    """Only a call that succeeded is billed."""

    type: Literal["succeeded", "errored", "canceled", "expired"]
    message: Reply | None = None
    error: dict[str, Any] = {}

    @property
    def hopeless(self) -> bool:
        return self.error.get("error", {}).get("type") == "invalid_request_error"

    @property
    def cause(self) -> str:
        said = str(self.error.get("error", {}).get("message", ""))[:300].rstrip(".")
        return UNANSWERED.get(self.type) or f"The provider {'rejected' if self.hopeless else 'failed'} it ({said})"


class _ResultLine(BaseModel):
    custom_id: str
    result: BatchResult


class Batches:
    """Every method raises CallFault."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._api = client.sdk.messages.batches

    async def submit(self, body: bytes) -> str:
        with self._client.faults():
            return (await self._client.sdk.post("/v1/messages/batches", content=body, cast_to=MessageBatch)).id

    async def has_ended(self, batch_id: str) -> bool:
        with self._client.faults():
            return _listed(await self._api.retrieve(batch_id)).ended

    async def cancel(self, batch_id: str) -> None:
        with self._client.faults():
            await self._api.cancel(batch_id)

    async def made_since(self, moment: datetime) -> list[Listed]:
        found = []
        with self._client.faults():
            async for batch in self._api.list(limit=LISTED_AT_ONCE):  # Newest first.
                if batch.created_at < moment:
                    break
                found.append(_listed(batch))
        return found

    async def results(self, batch_id: str) -> dict[str, BatchResult]:
        """By custom id. Not read from `results_url`, so that the key goes to the configured address and no other."""
        with self._client.faults():
            response = await self._client.sdk.get(f"/v1/messages/batches/{batch_id}/results", cast_to=httpx2.Response)
            return await asyncio.to_thread(_parse_results, response.content)


def _parse_results(content: bytes) -> dict[str, BatchResult]:
    lines = (_ResultLine.model_validate_json(line) for line in content.splitlines() if line.strip())
    return {line.custom_id: line.result for line in lines}


def _listed(batch: MessageBatch) -> Listed:
    counts = batch.request_counts
    total = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
    return Listed(batch.id, total, batch.processing_status == "ended")
