from runs.sources import snapshots
from runs.sources.citations import Citation, Claim, check_claims
from tests.projects.helpers import KEY_LINES, PRIVATE_KEY, TOKEN, contents_of, everything_stored, use
from tests.support.projects import commit, git


def test_commits_can_be_found_read_and_cited(api, tmp_path):
    commit(tmp_path, "Start", {"pay/retry.py": "TRIES = 1\n", "README": "Shop\n"})
    sha = commit(tmp_path, "Retry payments\n\nThe gateway drops one call in ten.", {"pay/retry.py": "TRIES = 3\n"})
    head = commit(tmp_path, "Describe the shop", {"README": "A shop\n"})
    project = api.post("/projects", {"name": "shop", "path": str(tmp_path)})

    assert (project["snapshot"]["commit"], project["snapshot"]["commit_count"]) == (head, 3)
    assert use(project, "git_log", query="Gateway").startswith(f"commit:{sha[:12]} ")
    assert use(project, "git_log", path="pay/").count("commit:") == 2
    assert "+TRIES = 3" in use(project, "read_file", path=f"commit:{sha[:7]}")
    claims = [
        Claim(
            text="Why", citations=[Citation(path=f"commit:{cited}", start_line=1, end_line=1, quote="drops one call")]
        )
        for cited in (sha, head, "abcdef0")
    ]
    checked = check_claims(project["snapshot"]["id"], claims)
    assert [(claim.citations[0].path, claim.citations[0].start_line) for claim in checked.passed] == [
        (f"commit:{sha[:12]}", 7)
    ]

    part = api.post("/projects", {"name": "pay", "path": str(tmp_path / "pay")})
    assert [entry.paths for entry in contents_of(part).commits.values()] == [["retry.py"]] * 2


def test_secrets_stay_out_of_the_history(api, tmp_path):
    files = {".env": "PASSWORD=hunter2\n", "deploy.txt": PRIVATE_KEY, "local.py": "PIN = 'swordfish'\n"}
    commit(tmp_path, "Start", files | {"draft.txt": "CODE=opensesame\n", "app.py": f"token = '{TOKEN}'\n"})
    git(tmp_path, "mv", "draft.txt", ".env.local")
    commit(tmp_path, f"Rotate {TOKEN}", {"deploy.txt": PRIVATE_KEY.replace("MIIEow06", "MIIEowXX")})
    git(tmp_path, "rm", ".env", ".env.local", "deploy.txt", "local.py")
    commit(tmp_path, f"Remove\n\n{PRIVATE_KEY}", {".gitignore": "local.py\n", "app.py": "token = None\n"})

    api.post("/projects", {"name": "shop", "path": str(tmp_path)})

    stored = everything_stored()
    assert "+token = None" in stored
    for secret in ("hunter2", "swordfish", "opensesame", TOKEN, *KEY_LINES):
        assert secret not in stored


def test_a_secret_that_is_edited_as_it_is_renamed_stays_out_of_the_history(api, tmp_path):
    settings = "HOST=db\nPORT=5432\nUSER=shop\nPASSWORD=hunter2\n"
    commit(tmp_path, "Start", {".env": settings})
    git(tmp_path, "rm", ".env")
    commit(tmp_path, "Move", {"settings.old": settings + "DEBUG=1\n", "app.py": "TRIES = 3\n"})
    git(tmp_path, "rm", "settings.old")
    commit(tmp_path, "Tidy")

    api.post("/projects", {"name": "shop", "path": str(tmp_path)})

    assert "+TRIES = 3" in everything_stored()
    assert "hunter2" not in everything_stored()


def test_an_empty_secret_file_hides_no_other_file_that_was_once_empty(api, tmp_path):
    commit(tmp_path, "Start", {".env": "", "app.py": ""})
    commit(tmp_path, "Retry", {"app.py": "TRIES = 3\n"})
    project = api.post("/projects", {"name": "shop", "path": str(tmp_path)})
    assert [entry.paths for entry in contents_of(project).commits.values()] == [["app.py"]] * 2


def test_a_git_url_is_cloned_again_only_when_it_moves(api, tmp_path, monkeypatch):
    commit(tmp_path, "Start", {"a.py": "x = 1\n"})
    first = api.post("/projects", {"name": "shop", "git_url": tmp_path.as_uri()})
    with monkeypatch.context() as patch:
        patch.delattr(snapshots, "cloned")
        assert api.post("/projects/shop/refresh")["snapshot"] == first["snapshot"]
    head = commit(tmp_path, "Change", {"a.py": "x = 2\n"})
    second = api.post("/projects/shop/refresh")
    assert second["snapshot"]["commit"] == head
    assert api.post("/projects", {"name": "by path", "git_url": str(tmp_path)})["snapshot"]["commit"] == head
    assert [contents_of(project).text("a.py") for project in (first, second)] == ["x = 1\n", "x = 2\n"]


def test_a_repository_cannot_make_git_run_a_program(api, tmp_path):
    root, witness = tmp_path / "root", tmp_path / "ran"
    commit(root, "Start", {".gitattributes": "* diff=odd\n", "a.py": "x = 1\n"})
    for setting in ("diff.odd.textconv", "diff.external", "core.fsmonitor", "core.pager"):
        git(root, "config", setting, f"touch {witness}; cat")
    assert api.post("/projects", {"name": "shop", "path": str(root)})["snapshot"]["commit_count"] == 1
    assert not witness.exists()
