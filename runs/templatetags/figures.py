"""How money, time and values read on a page. These filters are built in to every template."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

import orjson
from django import template

from runs.money import nanos, readable
from runs.sources.datasets import as_text

register = template.Library()


@register.filter
def money(amount: int | Decimal | str | None) -> str:
    """An int is nano-dollars; a Decimal or a string is dollars."""
    if amount is None or amount == "":
        return "–"
    return readable(amount if isinstance(amount, int) else nanos(amount))


@register.filter
def duration(delta: timedelta | None) -> str:
    if delta is None:
        return "–"
    seconds = max(delta.total_seconds(), 0)
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def share(part: float, whole: float | None) -> str:
    """A percentage for an SVG attribute, never past 100."""
    return f"{min(100 * part / whole, 100) if whole else 0:.2f}%"


@register.filter
def percent(fraction: float) -> str:
    return f"{round(100 * fraction, 1):g}%"


@register.filter
def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(cell, value)) if isinstance(value, list) else as_text(value)


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def indented(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


@register.filter
def pairs(mapping: dict[Any, Any]) -> list[tuple[Any, Any]]:
    """`mapping.items` would find a user's own key named "items" first."""
    return list(mapping.items())


@register.filter
def json_type(value: Any) -> str:
    return "object" if isinstance(value, dict) else "array" if isinstance(value, list) else "scalar"
