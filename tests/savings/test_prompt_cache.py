from runs.models import ModelPrice
from tests.messages_server import Fault
from tests.support.api import nanos
from tests.support.maps import MODEL_RECIPE, map_spec, tickets

LONG_RECIPE = MODEL_RECIPE | {"instructions": "Rate how urgent the ticket is. " * 300}


def test_a_long_prefix_is_written_once_and_read_by_every_item(api, provider, worker):
    provider.latency = 0.05
    run = api.run(map_spec(api, 45, LONG_RECIPE))

    assert [request.body["max_tokens"] for request in provider.requests] == [1] + [512] * 45
    assert [bool(usage["cache_creation_input_tokens"]) for usage in provider.billed] == [True] + [False] * 45
    assert [(saving["way"], saving["items"]) for saving in run["quote"]["savings"]] == [("cache", 45)]
    plain = sum(
        100 * (usage["input_tokens"] + usage["cache_read_input_tokens"]) + 500 * usage["output_tokens"]
        for usage in provider.billed[1:]
    )
    assert nanos(run["cost_usd"]) == provider.bill == plain - nanos(run["output"]["savings"]["cache"]["usd"])


def test_a_map_goes_on_without_its_warm_up(api, provider, worker):
    provider.faults = [Fault(400, "invalid_request_error")]
    assert api.run(map_spec(api, 3, LONG_RECIPE))["output"]["done"] == 3


def test_an_item_too_long_for_the_model_is_named_and_never_sent(api, provider, worker):
    ModelPrice.objects.create(model_id="claude-haiku-5-5", input="0.1", output="0.5", context_window=2000)
    run = api.run(map_spec(api, tickets(2) + f"novel,{'word ' * 2000}\n"))

    assert "dropped rather than cut: item 3 (“novel”)" in " ".join(run["quote"]["notes"])
    assert (len(provider.requests), run["output"]["dropped_ids"]) == (2, ["novel"])
    assert api.results(run)[-1]["reason"].startswith("Too long for claude-haiku-5-5")
