"""The HTTP API. Every module here with a `router` is mounted under /api/."""

import importlib
import pkgutil
from collections.abc import Iterator

from ninja import Router


def routers() -> Iterator[Router]:
    for module in pkgutil.iter_modules(__path__):
        if router := getattr(importlib.import_module(f"{__name__}.{module.name}"), "router", None):
            yield router
