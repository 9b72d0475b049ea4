import json
import re

from tests.support.channels import FILES, TASK, cast, done
from tests.support.projects import write_files


def test_read_along_in_the_terminal_and_resume_with_a_post(provider, command, tmp_path):
    provider.script = cast(lambda waking: [done("See evidence:E1.")] if waking.heard("Answer") else "Hmm.")
    folder = write_files(tmp_path / "demo", FILES)
    (tmp_path / "fix.diff").write_text("-old\n+new\n")

    stalled = command("channel", folder, TASK, "--evidence", tmp_path / "fix.diff")
    assert (stalled.exit_code, stalled.stdout.strip()) == (1, "The lead reached no conclusion."), stalled.stderr
    assert f"#1 admin: {TASK}" in stalled.stderr
    assert '"kind":"diff"' in provider.requests[0].first

    resumed = command("post", re.search(r"Run (\w+)", stalled.stderr)[1], "Answer now.", "--json")
    assert (resumed.exit_code, json.loads(resumed.stdout)["output"]["cited_evidence"]) == (0, ["E1"])
