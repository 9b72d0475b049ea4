import json
import subprocess

from runs.sources.search import search
from tests.support.projects import make_project, write_files
from tests.support.research import FILES, spec


def cited(output):
    return [citation for claim in output["claims"] for citation in claim["citations"]]


def test_with_no_model_it_is_the_default_and_quotes_ranked_evidence(api, worker, project):
    question = "Where is the retry delay set, and how is the cache key built?"
    run = api.run(spec(question=question))

    output = run["output"]
    assert (run["status"], run["cost_usd"], api.spans(run)) == ("done", "0", [])
    assert "extractive reader" in output["answer"]
    assert [child["label"] for child in api.children(run)][1:3] == ["Where is the retry delay set", question[34:]]
    ranked = search(project.snapshot_id, question).files
    assert output["files"][: len(ranked)] == ranked
    assert {"app/retry.py", "app/cache.py"} <= {citation["path"] for citation in cited(output)}
    for citation in cited(output):
        lines = FILES[citation["path"]].split("\n")[citation["start_line"] - 1 : citation["end_line"]]
        assert citation["quote"] in "\n".join(lines)
    assert len({json.dumps(citation) for citation in cited(output)}) == len(cited(output))
    assert api.refusal("/runs", spec(model="cheap"))["code"] == "no_model"


def test_nothing_matches(api, worker, project):
    output = api.run(spec(question="What is the zebra's favourite xylophone?"))["output"]
    assert (output["claims"], output["files"]) == ([], [])
    assert output["answer"].startswith("No evidence")


def test_a_quote_is_labelled_by_what_it_belongs_to(api, admin, worker):
    settings = "SIGNER = 1\n" + "#\n" * 20 + "# The lighthouse to use.\nBEACON = 2\n"
    keeper = "class Keeper:\n    def sleep(self):\n        pass\n" + "    #\n" * 20 + "    lighthouse = 1\n"
    make_project(admin, {"settings.py": settings, "keeper.py": keeper})
    labels = {claim["text"] for claim in api.run(spec(question="lighthouse"))["output"]["claims"]}
    assert labels == {"BEACON, in settings.py", "Keeper, in keeper.py"}


def test_a_very_long_line_is_quoted_around_its_match(api, admin, worker):
    make_project(admin, {"notes.txt": f"{'filler ' * 400}the lighthouse is red {'filler ' * 2000}\n"})
    [citation] = cited(api.run(spec(question="lighthouse"))["output"])
    assert "the lighthouse is red" in citation["quote"]


def test_trace_cites_files_commits_issues_and_notes(api, admin, worker):
    issue = {"number": 12, "title": "Retry delay is too short", "body": "Raise the retry delay.", "state": "CLOSED"}
    project = make_project(admin, FILES, issues=[issue])
    git = ["git", "-C", project.path, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Raise the retry delay"]):
        subprocess.run([*git, *arguments], check=True)
    output = api.run(spec(question="retry delay", preset="trace"))["output"]

    paths = {citation["path"] for citation in cited(output)}
    assert paths == {"app/retry.py", f"commit:{output['commit'][:12]}", "issue:12", "docs/retrospective.md"}


def test_the_command_does_it_all(installation, tmp_path):
    folder = write_files(tmp_path / "demo", FILES)
    done = installation.run("research", folder, "How is the cache key built?", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "app/cache.py:1–2\n    | def cache_key(url, user):" in done.stdout
    [answer] = (tmp_path / "out/how-is-the-cache-key-built").glob("20*/answer.md")
    assert "def cache_key" in answer.read_text()

    refused = installation.run("research", tmp_path / "missing", "Why?")
    assert (refused.returncode, "is not a folder" in refused.stderr) == (2, True)
