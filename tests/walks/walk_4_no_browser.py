import asyncio
import csv
import json
import subprocess
from xml.etree import ElementTree

from mcp import Client, StdioServerParameters

from tests.support.api import ACTIVE
from tests.support.every_swarm import play_any
from tests.support.mcp import call, over_http

QUESTION = "How are requests retried?"
CI_SCRIPT = """
set -e
swarmweb eval demo/suite.toml --junit junit.xml
cp demo/careless.toml demo/recipe.toml
swarmweb eval demo/suite.toml --junit junit.xml
echo deployed
"""


def test_a_terminal_and_a_ci_script(provider, installation, shop, tmp_path):
    def swarmweb(*arguments):
        done = installation.run(*arguments)
        print("$ swarmweb", *arguments, f"\n{done.stderr}{done.stdout}")
        assert done.returncode == 0
        return done.stdout

    provider.script = play_any
    assert "FAILED" not in swarmweb("doctor", "--calls")
    swarmweb("eval-example", "demo")
    swarmweb("map", "demo/tickets.csv", "--recipe", "triage-rules", "--out", "ranked.csv")
    assert next(csv.DictReader((tmp_path / "ranked.csv").open(encoding="utf-8-sig")))["severity"] == "3"
    answer = json.loads(swarmweb("research", shop, QUESTION, "--json"))["output"]
    assert answer["claims"][0]["citations"][0]["path"] == "app/retry.py"

    build = subprocess.run(["sh", "-c", CI_SCRIPT], env=installation.environment, capture_output=True, text=True)
    print(build.stderr, build.stdout)
    assert (build.returncode, "Pass" in build.stdout, "deployed" in build.stdout) == (1, True, False)
    assert ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")


def test_an_mcp_client_over_stdio_and_http(provider, installation, shop):
    async def conclusion(connection):
        async with connection as client:
            started = await call(client, "chat_swarm_start", task=QUESTION, project="shop")
            status = {"status": "queued"}
            while status["status"] in ACTIVE:
                status = await call(client, "chat_swarm_status", swarm=started["swarm"], wait_seconds=50)
            return status["conclusion"]

    provider.script = play_any
    command, *arguments = [*installation.command, "mcp", "--project", str(shop)]
    stdio = Client(StdioServerParameters(command=command, args=arguments, env=installation.environment))
    assert asyncio.run(conclusion(stdio)) == "It is a sum."

    installation.serve()
    token = installation.run("token").stdout.strip()
    assert asyncio.run(conclusion(over_http(installation.url, token))) == "It is a sum."
