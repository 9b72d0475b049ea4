"""The pages and API lists that are timed on a large store."""

from pathlib import Path
from typing import Any

from tests.support import agents, channels, research, roles
from tests.support.api import Api

LISTS = [
    *("/", "/runs/", "/runs/?page=190", "/runs/?status=done&text=job+9", "/runs/new/", "/workers/", "/datasets/"),
    *("/costs/", "/costs/?since=2000-01-01", "/costs/?user=user3&model=smart", "/costs/runs/?project=project4"),
    *("/costs/runs/?since=2000-01-01&page=150", "/evals/", "/evals/?page=2", "/projects/", "/recipes/"),
    *("/patterns/", "/patterns/?project=project4&page=5", "/admin/accounts/person/", "/admin/runs/capchange/"),
    *("/api/runs", "/api/runs?offset=9000&status=done", "/api/costs", "/api/costs/runs?since=2000-01-01&offset=800"),
    *("/api/suites", "/api/evaluations?offset=400", "/api/patterns?offset=800", "/api/patterns/roles", "/api/lessons"),
    *("/api/projects", "/api/datasets", "/api/recipes"),
]


def of_map(client: Api, run: dict[str, Any], dataset: str) -> list[str]:
    spans = client.get(f"/runs/{run['id']}/spans", limit=1)
    items, page, api = run["output"]["total"], f"/runs/{run['id']}/", f"/api/runs/{run['id']}"
    deep, last_page = f"offset={items - 100}", f"page={items // 20 - 1}"
    return [
        *(page, f"{page}?{last_page}", f"{page}?sort=-category&where=urgent=false&{last_page}", f"{page}?q=card"),
        *(f"{page}?span={spans['items'][0]['id']}", f"{page}?open={run['id']}:{items // 20 - 30}"),
        *(f"{page}?sort=-cost_usd", f"{page}?sort=item_text", f"/runs/{run['id']}-400/", f"/runs/{run['id']}-400-7/"),
        *(api, f"{api}/children?offset={items // 20 - 100}", f"{api}/spans", f"{api}/spans?{deep}"),
        *(f"{api}/results?{deep}", f"{api}/results?sort=item_id&status=done&{deep}", f"{api}/events?offset=900"),
        f"/api/datasets/{dataset}/items?{deep}",
    ]


def of_other_swarms(client: Api) -> list[str]:
    """Runs each of them once, over Swarmweb's own engine."""
    client.post("/projects", {"name": "demo", "path": str(Path("runs/engine").resolve())})
    specs = (research.spec(model="local"), roles.roles_spec(), agents.PLANNER, channels.channel_spec())
    runs = [client.run(spec)["id"] for spec in specs]
    return [*(f"/runs/{run}/" for run in runs), f"/api/runs/{runs[-1]}/messages"]


def of_evaluation(client: Api, evaluation: str) -> list[str]:
    suite = client.get(f"/evaluations/{evaluation}")["suite_id"]
    return [f"/evals/{evaluation}/", f"/evals/suites/{suite}/"]
