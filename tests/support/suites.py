"""Small suites, through the API."""

from tests.support.maps import MODEL_RECIPE, tickets


def right_labels(count):
    """What `rate_by_number` answers."""
    return "id,sev\n" + "".join(f"t{number},{number % 3 + 1}\n" for number in range(count))


def make_suite(api, count=12, recipe=MODEL_RECIPE, items=None, labels=None, **settings):
    """A suite with an approved golden."""
    body = {"name": "tickets", "dataset": api.upload(items or tickets(count)), "recipe": recipe, "top": 4}
    suite = api.post("/suites", body | settings)
    approve(api, api.post(f"/suites/{suite['id']}/goldens", {"labels": api.upload(labels or right_labels(count))}))
    return suite


def approve(api, golden):
    return api.post(f"/goldens/{golden['id']}/approve")


def change(api, suite, **changes):
    kept = {name: suite[name] for name in ("name", "spec", "top", "repeats")}
    return api.send("PUT", f"/suites/{suite['id']}", kept | {"dataset": suite["dataset_id"]} | changes)


def evaluate(api, suite, **options):
    launched = api.post(f"/suites/{suite['id']}/evaluations", options)
    api.wait(launched)
    return api.get(f"/evaluations/{launched['id']}")


def set_baseline(api, suite, **options):
    evaluation = evaluate(api, suite, **options)
    api.post(f"/evaluations/{evaluation['id']}/accept")
    return evaluation


def causes(evaluation):
    return {miss["item_id"]: miss["cause"] for miss in evaluation["misses"]}
