"""Walks every route as each kind of person, against the rules in rules.py."""

import asyncio
import io
import re
import zipfile
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings as django_settings
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from runs.models import Result, Run, Span
from runs.service.upkeep.retention import trim_old_jobs
from swarmweb.accounts.models import ApiToken
from swarmweb.api import api
from tests.channel.test_mcp import calls_as
from tests.people.rules import RULES
from tests.people.world import MARK
from tests.support.people import api_of, pages_of

STANDINGS = ["stranger", "viewer", "member", "owner", "admin"]
RESTRICTED = re.compile(r"\{(run|dataset|project|snapshot|lesson|suite|golden|evaluation)(_id)?\}")


@dataclass
class Rule:
    least: str
    method: str
    path: str
    objects: dict


def rules():
    for least, methods, path, *objects in map(str.split, filter(None, RULES.splitlines())):
        for method in methods.split(","):
            yield Rule(least, method, path, dict(pair.split("=") for pair in objects))


def routes(patterns=None, prefix="/"):
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", r"{\1\2}", str(pattern.pattern).strip("^$"))
        yield from routes(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


class Person:
    def __init__(self, user=None):
        self.session = pages_of(user).cookies[django_settings.SESSION_COOKIE_NAME].value if user else None
        self.token = ApiToken.issue(user) if user else "unknown"
        ApiToken.user_for(self.token)
        self.client = Client(raise_request_exception=False)

    def send(self, method, url, **body):
        """Whatever the request changes is undone."""
        self.client.cookies.clear()
        takes_token = url.startswith("/api/") and url not in ("/api/docs", "/api/openapi.json")
        if self.session and not takes_token:
            self.client.cookies[django_settings.SESSION_COOKIE_NAME] = self.session
        headers = {"Authorization": f"Bearer {self.token}"} if takes_token else {}
        with transaction.atomic():
            response = getattr(self.client, method.lower())(url, headers=headers, **({} if method == "GET" else body))
            transaction.set_rollback(True)
        return response

    def use(self, rule, world):
        query, body = world.request(rule.path)
        names = world.ids | {name: world.ids[chosen] for name, chosen in rule.objects.items()}
        return self.send(rule.method, rule.path.format(**names) + query, **body)


def outcome(response):
    if response.status_code in (401, 403) or response.get("Location", "").startswith("/sign-in/?next="):
        return "refused"
    return {404: "hidden", 405: "no such method", 500: "error"}.get(response.status_code, "allowed")


def text_of(response):
    if response.streaming and response.is_async:

        async def gather():
            return [part async for part in response.streaming_content]

        data = b"".join(asyncio.run(gather()))
    else:
        data = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        data = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return data.decode(errors="replace")


def test_every_route_has_a_rule_and_every_rule_a_route():
    stated = {(rule.method, rule.path) for rule in rules()}
    assert {path for path in routes() if not path.startswith("/admin/")} - {"/api/"} == {path for _, path in stated}
    operations = {
        (method.upper(), path) for path, methods in api.get_openapi_schema()["paths"].items() for method in methods
    }
    assert operations - stated == set()


def test_each_route_lets_in_exactly_those_whom_its_rule_names(world, viewer, member, admin):
    people = dict(zip(STANDINGS, map(Person, (None, viewer, member, world.owner, admin)), strict=True))
    wrong = []
    for rule in rules():
        for standing, person in people.items():
            wanted = {"allowed" if STANDINGS.index(standing) >= STANDINGS.index(rule.least) else "refused"}
            if "{token_id}" in rule.path and standing in ("viewer", "member"):
                wanted = {"hidden"}
            if (found := outcome(person.use(rule, world))) not in wanted:
                wrong.append(f"{rule.method} {rule.path}: {found} for {standing}")
    for path in (path for path in routes() if path.startswith("/admin/")):
        url = re.sub(r"\{\w+\}", "1", path.replace("{app_label}", "runs"))
        for standing in STANDINGS[:-1]:
            response = people[standing].send("GET", url)
            sent_to = "/admin/" if path == "/admin/logout/" else "/admin/login/"
            if outcome(response) != "refused" and not response.get("Location", "").startswith(sent_to):
                wrong.append(f"GET {path}: open to {standing}")
    assert wrong == []

    # A page that states no rule for POST must change nothing when it gets one.
    posted = {rule.path for rule in rules() if rule.method == "POST"}
    for rule in (rule for rule in rules() if rule.path not in posted and not rule.path.startswith("/api/")):
        with CaptureQueriesContext(connection) as queries:
            people["member"].use(Rule("", "POST", rule.path, rule.objects), world)
        assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))], rule


def test_all_that_came_of_a_restricted_source_is_hidden_everywhere(world, member):
    outsider, insider, theirs = Person(member), Person(world.owner), api_of(member)
    world.restrict()
    secrets = [
        MARK,
        *world.jobs,
        "Look at invalidation",
        *(world.ids[f"{name}_id"] for name in ("dataset", "suite", "project")),
    ]
    wrong = []
    for rule in rules():
        response = outsider.use(rule, world)
        if RESTRICTED.search(rule.path):
            if outcome(response) != "hidden":
                wrong.append(f"{rule.method} {rule.path}: {outcome(response)}")
        elif rule.method == "GET" and (text := text_of(response)):
            wrong += [f"{rule.path} shows {secret}" for secret in secrets if secret in text]
    for job in world.jobs:
        for run_id in Run.objects.filter(root_run_id=job).values_list("id", flat=True)[:2]:
            found = [outcome(person.send("GET", f"/runs/{run_id}/")) for person in (outsider, insider)]
            assert found == ["hidden", "allowed"]
    assert wrong == []

    for job in world.jobs:
        assert theirs.http.get(f"/runs/{job}/events/stream").status_code == 404
    launch = {"kind": "map", "dataset": world.ids["dataset_id"], "recipe": "mine"}
    channel, job = {"swarm": world.ids["channel"]}, {"run_id": world.ids["run_id"]}
    answers = calls_as(
        member,
        ("run_status", job),
        ("run_cancel", job),
        ("chat_swarm_status", channel),
        ("chat_swarm_post", channel | {"text": "Hello."}),
        ("run_quote", {"spec": launch}),
        ("run_start", {"spec": launch}),
        ("chat_swarm_start", {"task": "Look.", "project": MARK}),
        ("research_start", {"question": "What?", "project": MARK}),
    )
    assert all("There is no" in answer for answer in answers), answers


def test_every_swarm_can_be_trimmed_and_deleted(world, admin, settings):
    person, api = Person(admin), api_of(admin)
    spent = api.get("/costs")["cost_usd"]
    Run.objects.update(finished_at=timezone.now() - timedelta(days=2))
    settings.RETENTION_DAYS = 1
    assert trim_old_jobs() == len(world.jobs)
    reading = [rule for rule in rules() if rule.method == "GET"]
    assert [rule.path for rule in reading if outcome(person.use(rule, world)) != "allowed"] == []
    for run_id in Run.objects.values_list("id", flat=True):
        span = Span.objects.filter(run_id=run_id).values_list("id", flat=True).first()
        for url in (f"/runs/{run_id}/?span={span}", f"/api/runs/{run_id}/events"):
            assert person.send("GET", url).status_code == 200, url

    assert (
        "uses this dataset"
        in api.refusal(f"/datasets/{api.get('/suites')['items'][0]['dataset_id']}", method="DELETE")["detail"]
    )
    assert {api.http.delete(f"/runs/{job}").status_code for job in world.jobs} == {204}
    assert not any(model.objects.exists() for model in (Run, Span, Result))
    assert api.get("/lessons")["count"] == api.get("/patterns")["count"] == 0
    assert api.get("/costs")["cost_usd"] == spent
    assert [rule.path for rule in reading if outcome(person.use(rule, world)) == "error"] == []
