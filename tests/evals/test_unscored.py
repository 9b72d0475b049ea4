"""What an evaluation says while it has no verdict."""

import threading

from evals.models import Evaluation
from evals.service.evaluations import evaluate as launch
from evals.specs import EvalSpec
from runs.tasks import shared_worker
from tests.messages_server import Fault
from tests.support.maps import RULES_RECIPE, rate_by_number
from tests.support.suites import evaluate, make_suite
from tests.support.timing import until


def test_a_resumed_error_is_running_until_it_is_scored(api, provider, worker, pages):
    provider.script = lambda request: (
        "not JSON" if request.first.endswith(" 0") else Fault(400, "invalid_request_error")
    )
    evaluation = evaluate(api, make_suite(api, 3))
    path = f"/evaluations/{evaluation['id']}"
    assert Evaluation.objects.get().verdict == "error"
    assert "Open its run to resume it" in pages.get(f"/evals/{evaluation['id']}/").text
    assert "turns" in api.refusal(f"/runs/{evaluation['id']}/resume", {"turns": 1})["detail"]

    go_on = threading.Event()

    async def held(request):
        await until(go_on.is_set)
        return rate_by_number(request)

    provider.script = held
    api.post(f"/runs/{evaluation['id']}/resume", {})
    assert [one["verdict"] for one in (api.get(path), *api.all("/evaluations"))] == ["running"] * 2
    go_on.set()
    api.wait(evaluation)
    assert api.get(path)["verdict"] == "pass"


def test_one_that_is_scored_just_after_it_was_read_is_no_error(api, admin):
    read_early = launch(admin, EvalSpec(suite=make_suite(api, 3, RULES_RECIPE)["id"]))
    with shared_worker():
        api.wait({"id": read_early.id})
    assert (read_early.state, Evaluation.objects.get().state) == ("running", "pass")


def test_the_page_of_a_paused_evaluation_keeps_following_it(api, provider, worker, pages):
    provider.script = lambda request: Fault(401, "authentication_error")
    evaluation = evaluate(api, make_suite(api, 3))
    assert (evaluation["verdict"], api.get(f"/runs/{evaluation['id']}")["status"]) == ("error", "paused")
    assert "data-live" in pages.get(f"/evals/{evaluation['id']}/").text
