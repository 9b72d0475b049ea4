from decimal import Decimal

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.llm.prices import Usage, published
from runs.money import exact, nanos, readable

models = st.sampled_from(["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2"])
counts = st.integers(0, 60_000)


@given(st.integers(0, 10**15))
def test_amounts_survive_the_api(amount):
    assert nanos(exact(amount)) == amount
    assert "E" not in exact(amount)


@pytest.mark.parametrize(
    ("dollars", "shown"),
    [("0", "$0"), ("0.00004", "$0.00004"), ("0.5", "$0.50"), ("0.012345", "$0.0123"), ("1234.567", "$1,234.57")],
)
def test_money_is_readable_at_any_size(dollars, shown):
    assert readable(nanos(dollars)) == shown


@given(models, counts, counts, counts, counts)
def test_costs_agree_with_genai_prices(model, fresh, output, read, written):
    theirs = genai_prices.Usage(
        input_tokens=fresh + read + written, output_tokens=output, cache_read_tokens=read, cache_write_tokens=written
    )
    price = genai_prices.calc_price(theirs, model, provider_id="anthropic").total_price
    assert Decimal(published(model).cost(Usage(fresh, output, read, written))) == price * 10**9


@given(models, counts, counts, counts, counts, counts, st.booleans())
def test_no_usage_within_the_bounds_costs_more_than_the_hold(model, fresh, output, read, written, slack, us_only):
    usage = Usage(fresh, output, read, written, us_only=us_only)
    assert published(model).cost(usage) <= published(model).most(usage.prompt + slack, output)
