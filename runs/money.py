"""Money is an integer count of nano-dollars. Decimals appear only where a person reads or types one."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from pydantic import Field, PlainSerializer

NANO = 10**9


def nanos(dollars: Decimal | int | str) -> int:
    """Rounds down, so that a cap is never more than what was typed."""
    return int(Decimal(dollars) * NANO)


def dollars(amount: int) -> Decimal:
    return Decimal(amount) / NANO


def plain(value: Decimal) -> str:
    return f"{value.normalize():f}"


def exact(amount: int) -> str:
    """The decimal string of the API."""
    return plain(dollars(amount))


def readable(amount: int) -> str:
    """Cents from a dollar up, three significant digits below: $400.00, $0.50, $0.0000412."""
    if amount == 0:
        return "$0"
    if amount < 0:
        return "-" + readable(-amount)
    value = dollars(amount)
    places = max(2, 2 - value.adjusted())
    whole, fraction = f"{value.quantize(Decimal(10) ** -places, ROUND_HALF_UP):,f}".split(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


Dollars = Annotated[Decimal, Field(ge=0, le=10**6), PlainSerializer(plain, return_type=str)]
