"""The manual's commands and examples run, in a folder that holds the files they name."""

import json
import re
import shlex
import shutil
import subprocess
import tomllib
import zipfile

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from evals.service.suite_files import EXAMPLE
from swarmweb.cli import app
from tests.docs.manual import PAGES, ROOT, commands, examples
from tests.support import research
from tests.support.every_swarm import play_any
from tests.support.projects import make_project, write_files

# These need a second terminal, a stopped server or PostgreSQL. They are parsed here, and run by their own tests.
ONLY_PARSED = {"serve", "worker", "mcp", "post", "backup", "restore", "move-to-postgres"}


def example(page, language, number=0):
    return examples(ROOT / "docs" / page, language)[number]


def pages_with(program):
    return pytest.mark.parametrize("page", [page for page in PAGES if commands(page, program)], ids=lambda p: p.name)


@pytest.fixture
def desk(tmp_path):
    """Where the manual shows a file's content, that is the content here."""
    tickets = (EXAMPLE / "tickets.csv").read_text()
    recipe = (EXAMPLE / "recipe.toml").read_text()
    files = {
        "tickets.csv": tickets,
        "golden.csv": (EXAMPLE / "golden.csv").read_text(),
        "baseline.json": (EXAMPLE / "baseline.json").read_text(),
        "triage.toml": recipe,
        "triage.json": json.dumps(tomllib.loads(recipe)),
        "suite.toml": example("evaluations.md", "toml"),
        "weekly.toml": example("map-reduce.md", "toml"),
        "exports/this-week.csv": "Issue key,Summary,Description\nA-1,Checkout is down,Since nine\n",
        "bug.md": "A customer was charged twice.",
        **{f"src/{project}/{name}": text for project in ("flask", "shop") for name, text in research.FILES.items()},
    }
    folder = write_files(tmp_path / "desk", files)
    with zipfile.ZipFile(folder / "handbook.zip", "w") as handbook:
        handbook.writestr("leave.md", "Ask a week ahead.")
    return folder


@pytest.fixture
def swarmweb(admin, provider, embedding_model, desk, monkeypatch):
    provider.script = play_any
    monkeypatch.chdir(desk)
    monkeypatch.setattr("swarmweb.startup.setup", lambda: None)  # pytest-django has done it.

    def run(*arguments, expected=0):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == expected, f"{arguments}: {result.output}"

    return run


@pages_with("swarmweb")
def test_commands(page, swarmweb):
    for line in commands(page, "swarmweb"):
        typed = re.sub(r"\$\(.*?\)", "today", line.partition(" > ")[0]).replace("~/", "")
        _, name, *arguments = shlex.split(typed, comments=True)
        if name in ONLY_PARSED:
            get_command(app).commands[name].make_context(name, arguments)
        else:
            swarmweb(name, *arguments, expected=int("exit 1" in line))


def test_launch_specs(swarmweb, admin, desk):
    for name in ("flask", "shop"):
        make_project(admin, research.FILES, name)
    specs = [text for page in PAGES for text in examples(page, "json") if "kind" in json.loads(text)]
    assert len(specs) >= 4
    for spec in specs:
        (desk / "spec.json").write_text(spec)
        swarmweb("run", "spec.json")


def test_recipes(swarmweb, desk):
    labelled = "text,team\n" + "".join(f"Refund {n} is late,billing\nParcel {n} is lost,shipping\n" for n in range(6))
    recipes = {"model.json": example("map-reduce.md", "json"), "cascade.toml": example("paying-less.md", "toml")}
    write_files(desk, recipes | {"labelled.csv": labelled})
    for name in recipes:
        swarmweb("map", "tickets.csv", "--recipe", name)


def test_an_agent_with_its_skill(swarmweb, desk):
    write_files(
        desk, {"reviewer.toml": example("agents.md", "toml"), "review/SKILL.md": example("agents.md", "markdown")}
    )
    swarmweb("agent", "reviewer.toml", "Ship on Friday.")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_requests(installation, desk):
    """`ID` and `SUITE` stand for the id in the latest reply that had one."""
    installation.serve()
    installation.token = installation.run("token").stdout.strip()
    api, latest = installation.api(), ""
    variables = {"auth": f"Authorization: Bearer {installation.token}", "url": installation.url, "no_proxy": "*"}
    for line in (line for page in PAGES for line in commands(page, "curl")):
        line = line.replace("http://127.0.0.1:8000", installation.url).replace("/srv/code", str(desk / "src"))
        line = re.sub(r"\b(ID|SUITE)\b", latest, line).replace("curl", "curl -sS --fail-with-body", 1)
        done = subprocess.run(line, shell=True, cwd=desk, env=installation.environment | variables, capture_output=True)
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        if done.stdout.startswith(b"{"):
            latest = json.loads(done.stdout).get("id", latest)
        assert {api.wait(run)["status"] for run in api.all("/runs")} <= {"done"}
