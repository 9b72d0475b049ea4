"""The swarm in docs/architecture.md, added to a copy of the source as new files alone."""

import itertools
import re
import shutil

import httpx2

from tests.docs.manual import ROOT, examples
from tests.support.api import nanos
from tests.support.projects import write_files

SOURCE = ("swarmweb", "runs", "evals", "templates", "static")


def test_a_new_swarm_edits_no_file(provider, installation, tmp_path):
    source = tmp_path / "source"
    for name in SOURCE:
        # Another test's command may be writing bytecode, under a name that it is about to change.
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.pyc.*"))
    shown = examples(ROOT / "docs/architecture.md", "python", "django")
    files = {re.search(r"\S+\.(py|html)", text)[0]: text for text in shown}
    assert len(files) == 3
    assert not any((source / name).exists() for name in files)
    write_files(source, files)
    votes = itertools.cycle(["Yes", "no", "yes"])
    provider.script = lambda request: next(votes)
    installation.environment["PYTHONPATH"] = str(source)
    installation.serve(cwd=source)

    with httpx2.Client(base_url=installation.url, follow_redirects=True, trust_env=False, timeout=60) as browser:
        assert "Ask several voters one question." in browser.get(installation.link).text
        form = {"question": "Ship it?", "launch": "", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        page = browser.post("/runs/new/?kind=vote", data=form)
        api = installation.api()
        run = api.wait(api.get("/runs")["items"][0])
        assert "Voter 3" in browser.get(page.url).text

    assert (run["status"], run["output"]) == ("done", {"yes": 2, "no": 1})
    assert nanos(run["cost_usd"]) == provider.bill
    assert api.refusal("/runs", {"kind": "vote", "question": "Ship it?", "cap_usd": "0"})["code"] == "cost_cap"
