"""Runs and spans as programs receive them, from the API and from `--json`."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, computed_field

from runs.models import Status
from runs.models.run import lineage
from runs.money import exact
from runs.service.quotes import Quote

Usd = Annotated[str, BeforeValidator(lambda amount: exact(amount) if isinstance(amount, int) else amount)]
# The same for a figure that pages show too: nano-dollars in Python, and a decimal string in JSON.
Nanos = Annotated[int, PlainSerializer(exact, return_type=str)]


class FromRow(BaseModel):
    model_config = ConfigDict(from_attributes=True, validate_by_name=True)


class RunOut(FromRow):
    id: str
    kind: str
    label: str
    status: Status
    reason: str
    partial: bool
    parent_run_id: str | None
    root_run_id: str
    key: str
    item_id: str | None
    cost_usd: Usd = Field(validation_alias="cost", description="The whole subtree's, unconfirmed included.")
    unconfirmed_usd: Usd = Field(validation_alias="unconfirmed")
    held_usd: Usd = Field(validation_alias="held")
    cap_usd: Usd | None = Field(validation_alias="cap")
    quote: Quote | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    output: Any


class SpanOut(FromRow):
    id: int
    run_id: str
    item_id: str | None
    key: str
    attempt: int
    kind: str
    model: str
    state: str
    error: str
    cost_usd: Usd = Field(validation_alias="cost")
    hold_usd: Usd = Field(validation_alias="hold")
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cache_write_1h_tokens: int
    started_at: datetime
    finished_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def parent_run_id(self) -> str | None:
        return next(iter(lineage(self.run_id)[1:]), None)


class SpanDetail(SpanOut):
    request: Any
    reply: Any
