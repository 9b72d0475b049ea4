"""What each swarm adds to the launch and run pages. Every module here calls `add_pages`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import URLPattern

from runs.forms.launch import LaunchForm
from runs.models import Run
from runs.service.progress import Progress, progress


@dataclass(frozen=True)
class SwarmPages:
    form: type[LaunchForm] | None = None
    # The context of `templates/swarms/KIND/result.html`.
    result: Callable[[HttpRequest, Run], dict[str, Any]] | None = None
    urls: list[URLPattern] = field(default_factory=list)
    progress: Callable[[Run], Progress] = progress


_PAGES: dict[str, SwarmPages] = {}


def add_pages(kind: str, pages: SwarmPages) -> None:
    _PAGES[kind] = pages


@cache
def swarm_pages() -> dict[str, SwarmPages]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _PAGES
