from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import Run
from tests.support.channels import TASK, channel_spec, messages, post
from tests.support.people import pages_of

LAUNCH = "/runs/new/?kind=channel"


def test_the_form_attaches_evidence_and_run_again_keeps_it(pages, project, provider):
    upload = SimpleUploadedFile("fix.patch", "-old\r\n\x1b[32m+né\x1b[m\r\n".encode("utf-16"))
    fields = {"task": TASK, "project": "demo", "max_turns": 7, "launch": ""}
    page = pages.post(LAUNCH, fields | {"uploads": [upload], "pasted": "Bug\r\nTwice.", "pasted_kind": "issue"})
    first = Run.objects.get()
    assert [(item["kind"], item["text"]) for item in first.spec["evidence"]] == [
        ("diff", "-old\n+né\n"),
        ("issue", "Bug\nTwice."),
    ]
    assert "+né" in pages.get(page.url, {"evidence": "E1"}).text

    form = pages.get("/runs/new/", {"again": first.id}).context["form"]
    pages.post(LAUNCH, fields | {name: form[name].value() for name in ("earlier", "keep_earlier")})
    assert Run.objects.exclude(id=first.id).get().spec == first.spec


def test_with_no_model_the_form_says_how_to_set_one(pages, project):
    assert "ANTHROPIC_API_KEY" in pages.post(LAUNCH, {"task": TASK, "project": "demo"}).text


def test_text_stays_text_and_a_longer_channel_needs_no_more_queries(api, pages, member, project, provider):
    run = api.post("/runs", channel_spec())
    url = f"/runs/{run['id']}/"
    pages.post(f"{url}messages/?reply=1", {"text": "<img src=x onerror=alert(1)>"})
    assert messages(api, run)[1]["reply_to"] == 1

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert "<img src=x" not in pages.get(url).text
        return len(captured)

    few = queries()
    for number in range(20):
        post(api, run, f"Message {number}")
    assert queries() == few
    assert pages.get(url, {"reply": "²", "upto": "9" * 30, "view": "in-order"}).status_code == 200
    assert pages.get(f"{url}messages/after/22/").status_code == 204
    news = pages.get(f"{url}messages/after/21/").text
    assert ("Message 18" in news, "Message 19" in news) == (False, True)
    assert 'id="composer"' not in pages_of(member).get(url).text
