"""Frozen specs, shared by the many children that need the same one."""

import asyncio
from typing import Any, TypeVar

from pydantic import BaseModel

from runs.engine.reader import Reader
from runs.models import Run

Plan = TypeVar("Plan", bound=BaseModel)
KEPT = 200


class Plans:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._loaded: dict[tuple[str, type], asyncio.Future[Any]] = {}

    async def get(self, run_id: str, plan_type: type[Plan]) -> Plan:
        key = (run_id, plan_type)
        if key not in self._loaded:
            if len(self._loaded) == KEPT:
                del self._loaded[next(iter(self._loaded))]
            spec = Run.objects.values_list("spec", flat=True)
            self._loaded[key] = self._reader.run(lambda: plan_type.model_validate(spec.get(id=run_id)))
        try:
            return await self._loaded[key]
        except BaseException:
            self._loaded.pop(key, None)
            raise
