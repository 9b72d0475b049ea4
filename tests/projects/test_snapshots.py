import os
import shutil
from pathlib import Path

import pytest

from runs.models import Project, Snapshot, StoredIndex
from runs.refusal import BadInput
from runs.sources.capture import intake
from runs.sources.contents import open_snapshot
from runs.sources.projects import folder_project
from runs.sources.search import building, search, stored
from runs.sources.snapshots import current_snapshot, searchable_snapshot, take_snapshot
from tests.projects.helpers import KEY_LINES, PRIVATE_KEY, TOKEN, contents_of, everything_stored
from tests.support.projects import git, make_project, write_files


def snapshot_of(admin, folder):
    return open_snapshot(take_snapshot(folder_project(admin, folder).id).id)


def test_it_keeps_what_git_would_keep(admin, tmp_path):
    names = ["a.log", "keep.log", "build/x.py", "src/build", "src/top.txt", "top.txt", "src/gen/a.py", "src/b.log"]
    names += ["docs/a/b/c.tmp", "docs/d.md", "out/keep.log", "only/a.py", "only/sub/b.py", "only/c.js", "#x", "a b.txt"]
    names += ["deep/a.py", "deep/in/b.py", "deep/in/c.txt", "local.txt"]
    rules = {
        ".gitignore": "\ufeff*.log\r\n!keep.log\nbuild/\n/top.txt\ndocs/**/*.tmp\nout/\n\\#x\n!\n[\n"
        "deep/**\n!deep/**/\n!deep/**/*.py\n",
        "src/.gitignore": "gen\n!b.log\n",
        "only/.gitignore": "*\n!*/\n!*.py\n",
    }
    write_files(tmp_path, dict.fromkeys(names, "text\n") | rules)
    git(tmp_path, "init")
    write_files(tmp_path, {".git/info/exclude": "local.txt\n"})
    for folder in (tmp_path, tmp_path / "src"):
        kept = git(folder, "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard").splitlines()
        assert snapshot_of(admin, folder).paths == sorted(kept)
    assert snapshot_of(admin, tmp_path).manifest.skipped["build/"] == "in .gitignore"
    assert snapshot_of(admin, tmp_path / "build").paths == ["x.py"]


def test_it_lists_what_it_skips_and_stores_no_secret(admin, tmp_path, settings):
    outside = write_files(tmp_path / "outside", {"note.txt": "from outside"})
    files = {
        "app.py": f'token = "{TOKEN}"\nurl = "postgres://app:s3cr3tpassw0rd@db/app"\nprint(1)\n',
        "parse.py": 'HEADER = "-----BEGIN RSA PRIVATE KEY-----"\n\ndef parse(text): ...\n',
        ".env.example": "PASSWORD=\n",
        "config/.env.production": "PASSWORD=hunter2",
        "notes.txt": PRIVATE_KEY,
        "wide.txt": PRIVATE_KEY.encode("utf-16"),
        "account.json": '{"key": "' + PRIVATE_KEY.replace("\n", "\\n") + '"}',
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        "half.bin": "text".encode("utf-16") + b"\0",
        "dump.sql": "x" * (intake.MAX_TEXT_BYTES + 1),
        "broken.pdf": "no",
        "data/secret-key": "the site's own",
        "venv/pyvenv.cfg": "",
        "two\nlines": "text",
    }
    root = write_files(tmp_path / "root", files)
    (root / "file-link").symlink_to(outside / "note.txt")
    (root / "folder-link").symlink_to(outside)
    os.mkfifo(root / "pipe")
    settings.HOME = root / "data"

    contents = snapshot_of(admin, root)

    assert contents.paths == [".env.example", "app.py", "parse.py"]
    assert contents.lines("app.py")[2] == "print(1)"
    assert contents.manifest.skipped == {
        **dict.fromkeys(["config/.env.production", "notes.txt", "wide.txt", "account.json"], "likely a secret"),
        **dict.fromkeys(["file-link", "folder-link"], "a link"),
        "logo.png": "binary",
        "half.bin": "binary",
        "dump.sql": "larger than 2 MB",
        "broken.pdf": "is damaged, locked with a password, or not a PDF",
        "data/": "Swarmweb's own data",
        "venv/": "made by a tool",
        "two\\nlines": "its name cannot be cited",
        "pipe": "not a regular file",
    }
    stored_text = everything_stored()
    for secret in (TOKEN, "hunter2", "s3cr3tpassw0rd", KEY_LINES[0], "from outside", "the site's own"):
        assert secret not in stored_text


def test_secrets_are_known_by_the_names_that_deployments_give_them(admin, tmp_path):
    secrets = ["secrets/db_password.txt", ".secrets/token", "secrets.prod.yaml", "prod-credentials.json"]
    secrets += ["app.env.local", "prod.env.bak", "env.production", "terraform.tfvars.json", "secrets.yml.bak"]
    code = ["env.py", "env.test.ts", "secrets.py", "secrets/vault.py", "secrets/README.md", "test_secrets.py"]
    contents = snapshot_of(admin, write_files(tmp_path, dict.fromkeys(secrets + code, "text")))
    assert (set(contents.paths), contents.manifest.skipped) == (set(code), dict.fromkeys(secrets, "likely a secret"))


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_text_reads_the_same_however_it_was_saved(admin, encoding, line_end):
    lines = ["Le café est très chaud, et la crème brûlée est délicieuse.", "", "Voilà, c’est déjà prêt."]
    project = make_project(admin, {"a.txt": line_end.join(lines).encode(encoding)})
    assert contents_of(project).lines("a.txt") == lines


def test_an_unchanged_project_is_neither_parsed_nor_indexed_twice(admin, monkeypatch):
    project = make_project(admin, {"a.py": "def alpha(): ...\n", "a.bin": bytes(range(256))})
    first = searchable_snapshot(project.id)
    stored._index.cache_clear()  # As in another process.
    monkeypatch.delattr(building, "build_index")
    monkeypatch.delattr(intake, "screened_text")
    assert searchable_snapshot(project.id) == first
    assert Snapshot.objects.count() == 1
    assert search(first.id, "alpha").files == ["a.py"]


def test_old_snapshots_stay_readable_and_old_indexes_are_dropped(admin):
    project = make_project(admin, {"a.py": "version = 'first'\n"})
    first = searchable_snapshot(project.id)
    for number in range(stored.KEPT + 1):
        write_files(project.path, {"a.py": f"version = {number}\n"})
        assert searchable_snapshot(project.id) != first
    assert StoredIndex.objects.count() == stored.KEPT
    assert search(first.id, "first").passages[0].text == "version = 'first'"


def test_a_host_without_the_folder_uses_the_last_snapshot_and_says_so(admin):
    project = make_project(admin, {"a.py": "x = 1\n"})
    shutil.rmtree(project.path)
    assert current_snapshot(project.id).id == project.snapshot_id
    assert "Cannot read the folder" in Project.objects.get().problem
    write_files(project.path, {"a.py": "x = 2\n"})
    assert current_snapshot(project.id).id != project.snapshot_id
    assert Project.objects.get().problem == ""


def test_too_large_a_project_is_refused(admin, monkeypatch):
    monkeypatch.setattr(intake, "MAX_FILES", 1)
    with pytest.raises(BadInput, match="may hold 1 files"):
        make_project(admin, {"a": "a", "b": "b"})


def test_folders_of_one_name_are_different_projects(admin, tmp_path):
    one, other = (write_files(tmp_path / parent / "src", {"a": "a"}) for parent in "ab")
    assert [folder_project(admin, folder).name for folder in (one, other, one)] == ["src", "src-2", "src"]
    with pytest.raises(BadInput, match="not a folder"):
        folder_project(admin, Path(one, "a"))
