"""One of everything, made by a member through the API: each swarm's run, an evaluation, a pattern."""

from dataclasses import dataclass

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Dataset, Project
from runs.tasks import shared_queue, shared_worker
from tests.support import agents, channels, research, roles, suites
from tests.support.maps import MODEL_RECIPE, map_spec, rate_by_number
from tests.support.people import api_of, restrict
from tests.support.projects import make_project

# Only in the names and texts of what is restricted.
MARK = "Zanzibar"


@dataclass
class World:
    owner: User
    ids: dict
    jobs: list

    def restrict(self):
        for source in [*Dataset.objects.all(), *Project.objects.all()]:
            restrict(source, self.owner)

    def request(self, path):
        """What a route needs to get past the check of its input, and so to the check of who is asking."""
        ids, file = self.ids, SimpleUploadedFile("items.csv", b"id,text\na,b\n")
        launch = {"kind": "map", "dataset": ids["dataset_id"], "recipe": MODEL_RECIPE}
        suite = {"name": "other", "dataset": ids["dataset_id"], "recipe": MODEL_RECIPE}
        correction = {"item_id": "t1", "fields": {"sev": 1}}
        json = {
            "/api/quotes": launch,
            "/api/runs": launch,
            "/api/datasets/from-project": {"project": ids["project"]},
            "/api/recipes/{name}": MODEL_RECIPE,
            "/api/runs/{run_id}/corrections": correction,
            "/api/projects": {"name": "other"},
            "/api/runs/{run_id}/messages": {"text": "Go on."},
            "/api/agents/{agent_id}": agents.agent_spec("planner"),
            "/api/skills/{name}": {"text": "Be brief."},
            "/api/runs/{run_id}/rating": {"rating": 4},
            "/api/suites": suite,
            "/api/suites/{suite_id}": suite,
            "/api/goldens/{golden_id}/labels": correction,
            "/api/evaluations/{evaluation_id}/dismiss": {"note": "Known."},
        }
        forms = {
            "/api/datasets": {"files": file},
            "/api/projects/upload": {"name": "other", "files": file},
            "/api/projects/{project}/files": {"files": file},
            "/api/projects/{project}/issues": {"files": file},
            "/api/suite-files": {"suite": file},
            "/runs/{run_id}/messages/": {"text": "Go on."},
            "/evals/suites/{suite_id}/compare/": {"finished": ids["run_id"]},
            "/runs/{run_id}/rating/": {"rating": 4},
            "/runs/{run_id}/corrections/": {"item_id": "t1", "field": "sev", "value": "1"},
            "/evals/goldens/{golden_id}/": {"sev": "1", "field_0": "1"},
        }
        queries = {"/api/snapshots/{snapshot_id}/search": "?query=", "/evals/goldens/{golden_id}/": "?edit=t1"}
        if path in forms or not path.startswith("/api/"):
            return queries.get(path, ""), {"data": forms.get(path, {})}
        return queries.get(path, ""), {"data": json.get(path, {}), "content_type": "application/json"}


@pytest.fixture
def world(admin, provider):
    owner = User.objects.create_user("owner")
    api = api_of(owner)
    project = make_project(owner, research.FILES | channels.FILES | roles.FILES, MARK)
    items = "id,text\n" + "".join(f"t{number},{MARK} {number}\n" for number in range(4))
    api.send("PUT", "/recipes/mine", MODEL_RECIPE)
    plays = {
        "run_id": (rate_by_number, map_spec(api, items, "mine")),
        "research": (research.script(), research.spec(project=MARK)),
        "channel": (channels.cast(channels.delegate_once), channels.channel_spec(project=MARK)),
        "roles": (roles.play_roles, roles.roles_spec(project=MARK)),
        "agent": (agents.play_planner, agents.PLANNER | {"project": MARK}),
    }
    ids = {}
    shared_queue().huey.flush()
    with shared_worker():
        for name, (provider.script, spec) in plays.items():
            run = api.run(spec)
            assert run["status"] == "done", run
            ids[name] = run["id"]
        provider.script = rate_by_number
        suite = suites.make_suite(api, 4, items=items, name=MARK)
        ids["evaluation_id"] = suites.evaluate(api, suite)["id"]
    jobs = list(ids.values())
    ids |= {
        "dataset_id": plays["run_id"][1]["dataset"],
        "span_id": api.spans({"id": ids["run_id"]})[0]["id"],
        "token_id": api.all("/tokens")[0]["id"],
        "lesson_id": api.all("/lessons")[0]["id"],
        "suite_id": suite["id"],
        "golden_id": api.all(f"/suites/{suite['id']}/goldens")[0]["id"],
        "project_id": project.id,
        "project": project.id,
        "snapshot_id": project.snapshot_id,
    }
    constants = {"secret": "used", "format_name": "csv", "action": "delete", "path": "cart.py", "handle": "scout"}
    constants |= {"recipe": "mine", "agent_id": "planner", "skill": "brief", "report": "summary.md", "after": 0}
    return World(owner, ids | constants, jobs)
