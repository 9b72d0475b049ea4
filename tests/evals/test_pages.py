from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.maps import RULES_RECIPE, tickets
from tests.support.suites import evaluate, make_suite, set_baseline


def text_of(response):
    assert response.status_code == 200
    return response.content.decode()


def test_the_example_gives_a_pass_and_then_a_regression(pages, api, worker):
    assert "Run the example suite" in text_of(pages.get("/evals/"))
    for sent, expected in (({}, "Now try a careless edit"), ({"careless": ""}, "<del>is down|outage")):
        url = pages.post("/evals/example/", sent).url
        api.wait({"id": url.split("/")[2]})
        assert expected in text_of(pages.get(url))
    assert "Regression: accuracy on severity fell" in text_of(pages.get("/evals/"))

    pages.post(f"{url}dismiss/", {"note": "<b>known</b>"})
    assert "&lt;b&gt;known" in text_of(pages.get(url))
    assert "Regression:" not in text_of(pages.get("/evals/"))
    assert "| Accuracy: severity |" in text_of(pages.get(f"{url}files/summary.md"))


def test_a_suite_from_the_form_with_imported_and_corrected_labels(pages):
    form = {"name": "Inbox", "swarm": "map:triage-rules", "top": 3, "repeats": 1}
    assert "Upload the items" in text_of(pages.post("/evals/suites/new/", form))
    suite = pages.post("/evals/suites/new/", form | {"lines": "The site is down\nA typo"}).url
    assert "As it is: triage-rules" in text_of(pages.get(f"{suite}edit/"))
    assert "no instructions" in text_of(pages.post(f"{suite}sequential/", {"model": "smart"}))

    labels = SimpleUploadedFile("labels.csv", "\ufeffID;Severity\r\n1;3\r\n2;2\r\n9;1\r\n".encode())
    golden = pages.post(f"{suite}labels/", {"labels": labels}).url
    assert "1 of the file&#x27;s rows" in text_of(pages.get(golden))
    assert "corrected by" in text_of(pages.post(f"{golden}?edit=2", {"label-severity": "1"}, follow=True))
    assert "in use" in text_of(pages.post(f"{golden}approve/", follow=True))
    assert "never changes" in text_of(pages.post(f"{golden}?edit=2", {"label-severity": "2"}))


def test_pages_need_no_more_queries_as_a_suite_grows(pages, api, worker):
    def queries(count, evaluations):
        suite = make_suite(api, count, RULES_RECIPE, tickets(count))
        set_baseline(api, suite)
        latest = [evaluate(api, suite) for _ in range(evaluations)][-1]
        counts = []
        for end in ("", f"suites/{suite['id']}/", f"goldens/{latest['golden_id']}/", f"{latest['id']}/"):
            with CaptureQueriesContext(connection) as captured:
                text_of(pages.get(f"/evals/{end}"))
            counts.append(len(captured))
        return counts

    assert queries(6, 1) == queries(60, 3)
