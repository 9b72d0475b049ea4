import pytest
from anthropic.types import ContentBlock, WebFetchTool20260318Param, WebSearchTool20260318Param
from pydantic import TypeAdapter

from runs.agents.web import TOOLS, keep_links
from tests.messages_server import Say
from tests.support.api import nanos
from tests.support.projects import make_project
from tests.support.roles import FILES, LESSON, asked, play_roles, role_of, roles_spec

FOUND, FETCHED, MADE_UP = "https://example.org/a_(b)", "https://example.org/page", "https://example.com/made-up"
HIT = {"type": "web_search_result", "url": FOUND, "title": "A", "encrypted_content": "x"}
DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "A page."}}
PAGE = {"type": "web_fetch_result", "url": FETCHED, "content": DOCUMENT}
NO_PAGE = {"type": "web_fetch_tool_result_error", "error_code": "url_not_accessible"}
SEARCHED = [
    {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "caching"}},
    {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [HIT]},
    {"type": "server_tool_use", "id": "s2", "name": "web_fetch", "input": {"url": FETCHED}},
    {"type": "web_fetch_tool_result", "tool_use_id": "s2", "content": PAGE},
    {"type": "server_tool_use", "id": "s3", "name": "web_fetch", "input": {"url": MADE_UP}},
    {"type": "web_fetch_tool_result", "tool_use_id": "s3", "content": NO_PAGE},
]


def browsing(request, tokens=150_000):
    if "web_search" in request.tools:
        usage = {"input_tokens": tokens, "server_tool_use": {"web_search_requests": 3}}
        return Say("My notes.", blocks=SEARCHED, usage=usage)
    if "Your notes from the web" in request.first:
        claims = [{"text": "Real.", "urls": [FOUND, FETCHED, MADE_UP]}, {"text": "Invented.", "urls": [MADE_UP]}]
        return {"summary": f"See {MADE_UP}.", "claims": claims, "gaps": []}
    if role_of(request) == "synthesizer":
        return play_roles(request) | {"answer": f"See [this]({FOUND}) and [that]({MADE_UP})."}
    return play_roles(request)


def test_the_tools_and_the_scripted_results_have_the_sdks_shapes():
    for tool, shape in zip(TOOLS, (WebSearchTool20260318Param, WebFetchTool20260318Param), strict=True):
        assert TypeAdapter(list[shape], config={"arbitrary_types_allowed": True}).validate_python([tool]) == [tool]
    assert len(TypeAdapter(list[ContentBlock]).validate_python(SEARCHED)) == len(SEARCHED)


def test_the_web_is_off_until_an_admin_allows_it(api, provider):
    assert api.refusal("/runs", roles_spec(web=True))["code"] == "web_off"
    api.caps(allow_web=True)
    quote = api.post("/quotes", roles_spec(web=True, depth=8))
    assert quote["allowed"]
    assert "is an estimate" in quote["notes"][-1]


def test_only_urls_that_the_tools_returned_are_kept(api, provider, worker):
    api.caps(allow_web=True)
    provider.script = browsing
    run = api.run(roles_spec(web=True))

    assert [claim["urls"] for claim in run["output"]["claims"]] == [[FOUND, FETCHED]] * 2
    assert MADE_UP not in str(run["output"])
    assert f"[this]({FOUND})" in run["output"]["answer"]
    assert nanos(run["cost_usd"]) == provider.bill
    assert all(tool["max_uses"] for tool in asked(provider, "explorer")[0].body["tools"])
    ends = [e for e in api.all(f"/runs/{run['id']}-1/events") if e["kind"] == "tool_call_end"]
    assert [(e["tool"], e["is_error"]) for e in ends] == [
        ("web_search", False),
        ("web_fetch", False),
        ("web_fetch", True),
    ]


def test_a_web_call_that_passes_its_hold_stops_the_job(api, provider, worker):
    api.caps(allow_web=True)
    provider.script = lambda request: browsing(request, tokens=2_000_000)
    run = api.run(roles_spec(web=True, size=2))
    assert (run["status"], nanos(run["cost_usd"]), len(provider.requests)) == ("failed", provider.bill, 1)


def test_nothing_of_a_project_reaches_an_agent_that_has_the_web(api, admin, provider, worker):
    api.caps(allow_web=True)
    make_project(admin, FILES)
    provider.script = browsing
    spec = roles_spec(web=True, project="demo", depth=8)
    assert "never gets both" in api.refusal("/runs", spec | {"single_agent": True})["detail"]
    api.run(roles_spec(project="demo"))
    assert api.run(spec)["status"] == "done"

    on_web = [request for request in provider.requests if "web_search" in request.tools]
    assert {role_of(request) for request in on_web} == {"explorer", "trend_analyst", "domain_expert"}
    for request in on_web:
        assert request.tools == ["web_search", "web_fetch"]
        assert "TIMEOUT" not in str(request.body)
        assert LESSON not in str(request.body)
    assert LESSON in asked(provider, "verifier")[0].first


@pytest.mark.parametrize(
    "link",
    [MADE_UP, f"<{MADE_UP}>", f"[{MADE_UP}]({MADE_UP})", "[a](//example.com)", f'[a]({MADE_UP} "t")', f"`{MADE_UP}`"],
)
def test_an_unchecked_link_is_removed_however_it_is_written(link):
    cleaned = keep_links(f"See {link}, or {FOUND}.", [FOUND], keep_code=False)
    assert "example.com" not in cleaned
    assert cleaned.endswith(f", or {FOUND}.")
