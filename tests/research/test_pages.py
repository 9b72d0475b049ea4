import io
import re
import zipfile

from markdown_it import MarkdownIt

from runs.models import Run
from tests.support.api import nanos
from tests.support.people import pages_of, restrict
from tests.support.research import BRIEFS, DELAY, claim, report, script, spec

FORM = "/runs/new/?kind=research"
HOSTILE = "<script>alert(1)</script> ![x](https://example.com/x.png)"


def test_the_form_flags_a_double_brief_and_sends_each_contract(pages, provider, project):
    fields = {"project": "demo", "question": "Retries?", "split": "briefs", "contract_max_words": 200}
    fields |= {"brief1": "Where is it set and who reads it?", "brief3": BRIEFS[1], "brief3_sections": "Answer, Risks"}
    assert "This brief asks two things" in pages.post(FORM, fields).text

    assert pages.post(FORM, fields | {"launch": ""}).status_code == 302
    run = Run.objects.get()
    contracts = [(brief["contract"]["max_words"], brief["contract"]["sections"]) for brief in run.spec["briefs"]]
    assert contracts == [(200, ["Findings", "Caveats"]), (200, ["Answer", "Risks"])]
    assert 'value="Answer, Risks"' in pages.get(f"/runs/new/?again={run.id}").text


def test_the_quote_shows_no_worst_case_above_the_cap_and_prices_a_long_run(api, pages, provider, project):
    quote = api.post("/quotes", spec())
    long_run = re.search(r"expect about \$([\d.]+\d)", quote["notes"][1])[1]
    assert nanos(quote["expected_usd"]) < nanos(long_run) < nanos(quote["cap_usd"]) < nanos(quote["worst_usd"])
    page = pages.post(FORM, {"project": "demo", "question": spec()["question"]}).text
    assert "Worst case</dt><dd>$5.00<" in page


def test_the_result_page_and_its_links(api, pages, research, provider):
    ghost = claim("A ghost does it.", "def haunt():", 1, "ghost.py")
    provider.script = script(lambda request: report(DELAY, ghost, long_report="The **long** story."))
    run = research()

    page = pages.get(f"/runs/{run['id']}/").text
    for shown in ("growing delay", "breached", "A ghost does it.", "Tokens read", "No reader named a gap", *BRIEFS):
        assert shown in page
    link = re.search(r'href="(/snapshots/[^"#]+lines=3-3)', page)[1]
    assert "RETRY_DELAY_SECONDS" in pages.get(link).text
    assert "The <strong>long</strong> story." in pages.get(f"/runs/{api.children(run)[0]['id']}/").text


def test_markdown_downloads_hold_everything_and_nothing_that_runs(api, pages, research, provider):
    provider.script = script(
        lambda request: report(DELAY | {"text": HOSTILE}, findings=HOSTILE, long_report=f"Long. {HOSTILE} `a<b`"),
        paragraphs=lambda request: {"paragraphs": [{"text": f"It waits. {HOSTILE}", "claims": [1]}]},
    )
    run = research(question="../How are requests retried?")
    answer = pages.get(f"/runs/{run['id']}/answer.md").getvalue().decode()
    assert answer == api.http.get(f"/runs/{run['id']}/answer.md").text
    assert "app/retry.py:3-3\n\n    ```\n    RETRY_DELAY_SECONDS = 7" in answer

    archive = zipfile.ZipFile(io.BytesIO(api.http.get("/reports.zip").content))
    folder = f"reports/how-are-requests-retried/{run['created_at'][:10]}-{run['id']}"
    assert archive.namelist()[:2] == [f"{folder}/answer.md", f"{folder}/1-where-is-the-delay-set.md"]
    rendered = [MarkdownIt().render(archive.read(name).decode()) for name in archive.namelist()]
    assert "<code>a&lt;b</code>" in rendered[1]
    for html in (*rendered, pages.get(f"/runs/{run['id']}/").text.partition("<main")[2]):
        assert not re.search("<script|<img", html)


def test_reports_of_a_restricted_project_stay_hidden(admin, member, project, research):
    run = research()
    restrict(project, admin)
    outsider = pages_of(member)
    assert outsider.get(f"/runs/{run['id']}/answer.md").status_code == 404
    assert outsider.get(f"/reports.zip?run={run['id']}").status_code == 404
    assert zipfile.ZipFile(io.BytesIO(outsider.get("/reports.zip").getvalue())).namelist() == []


def test_a_queued_run_says_that_it_waits_and_lists_its_briefs(api, pages, provider, project):
    page = pages.get(f"/runs/{api.post('/runs', spec(briefs=BRIEFS))['id']}/").text
    assert "Waiting for a worker" in page
    assert "Taking a snapshot" not in page
    assert all(f"<li>{brief}</li>" in page for brief in BRIEFS)
