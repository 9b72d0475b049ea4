import shutil
from pathlib import Path

import huey

from tests.support.projects import commit


def test_an_inbox_a_repository_and_a_regression(newcomer, tmp_path):
    repository = shutil.copytree(Path(huey.__file__).parent, tmp_path / "huey", ignore=lambda *_: ["__pycache__"])
    commit(repository, "Huey, as installed")
    newcomer.arrive()
    newcomer.sees("What a key would add")
    newcomer.look("1-home")

    newcomer.press("Triage the example inbox")
    newcomer.sees("T-102", "#results tbody tr")
    newcomer.look("1-inbox", whole=False)  # The README's picture.

    newcomer.page.get_by_role("link", name="Swarmweb").click()
    newcomer.follow("Ask about a repository")
    newcomer.look("1-add-project")
    newcomer.field("Or a git URL").fill(repository.as_uri())
    newcomer.press("Register")
    newcomer.sees("huey", "h1")
    newcomer.follow("Ask a question")
    newcomer.field("Question").fill("How is a failed task put back on the queue to be retried?")
    newcomer.launch()
    newcomer.sees(" in api.py", "#evidence li")
    newcomer.look("1-answer")
    newcomer.page.locator("#evidence").get_by_role("link").first.click()
    newcomer.sees("def _requeue_task")

    newcomer.page.get_by_role("link", name="Swarmweb").click()
    newcomer.press("Run the example suite")
    newcomer.sees("Pass", "#verdict")
    newcomer.press("Now try a careless edit")
    newcomer.sees("Regression", "#verdict")
    newcomer.sees("is down", "#changed del")
    newcomer.look("1-regression")
    newcomer.follow("The swarm's span for")
    newcomer.sees("Item", "#span")

    newcomer.page.get_by_role("link", name="Swarmweb").click()
    newcomer.follow("Connect a model")
    newcomer.sees("ANTHROPIC_API_KEY", "#connection")
    newcomer.look("1-settings")
