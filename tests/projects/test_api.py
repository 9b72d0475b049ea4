import io
import json
import stat
import zipfile

import docx
import pytest

from runs.models import Blob, Project
from runs.models.access import set_role
from runs.models.people import Restriction, Role, source_key
from swarmweb.accounts.models import ApiToken
from tests.projects.helpers import contents_of, everything_stored, use
from tests.support.api import Api
from tests.support.exports import zipped
from tests.support.projects import make_project


@pytest.fixture
def member_api(member):
    return Api.in_process(ApiToken.issue(member))


def upload(api, files, name="notes"):
    return api.post("/projects/upload", data={"name": name}, files=[("files", file) for file in files.items()])


def test_a_member_uploads_a_zip_and_documents(member_api):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("Refunds take five days.")
    document.save(saved)
    link = zipfile.ZipInfo("shop/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    archive = {"shop/a.py": "x = 1\n", "shop/.gitignore": "out/\n", "shop/out/b.py": "y", "shop/.env": "hunter2"}
    archive |= {"shop/.git/config": "hunter3", link: "a.py"}

    project = upload(member_api, {"shop.zip": zipped(archive), "policy.docx": saved.getvalue(), "a.md": b"# Notes\n"})

    snapshot = f"/snapshots/{project['snapshot']['id']}"
    paths = [file["path"] for file in member_api.all(f"{snapshot}/files")]
    assert paths == ["a.md", "policy.docx", "shop/.gitignore", "shop/a.py"]
    skipped = [file["path"] for file in member_api.all(f"{snapshot}/skipped")]
    assert skipped == ["shop/.env", "shop/.git/", "shop/link", "shop/out/"]
    assert "hunter" not in everything_stored()
    assert member_api.get(f"{snapshot}/search", query="refund")["files"] == ["policy.docx"]

    replaced = member_api.post("/projects/notes/files", files={"files": ("a.md", b"# New\n")})
    assert contents_of(replaced).paths == ["a.md"]
    assert member_api.get(f"{snapshot}/files/shop/a.py")["text"] == "x = 1\n"


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.zip": zipped({"../up.py": "x"})}, "points outside the archive"),
        ({"a.zip": b"not a zip"}, "damaged"),
        ({".env": b"A=1"}, "no text to read (.env: likely a secret)"),
        ({"a.zip": zipped({"a.md": "x"}), "a.md": b"y"}, "two files named a.md"),
    ],
)
def test_a_bad_upload_leaves_nothing_behind(api, files, problem):
    parts = [("files", file) for file in files.items()]
    assert problem in api.refusal("/projects/upload", data={"name": "a"}, files=parts)["detail"]
    assert not Project.objects.exists()
    assert not Blob.objects.exists()


def test_bad_sources_are_refused_with_the_cause(api, admin, tmp_path):
    make_project(admin, {"a": "a"}, name="taken")
    for body, problem in [
        ({}, "either a folder or a git URL"),
        ({"path": "src"}, "full path"),
        ({"path": str(tmp_path / "missing")}, "not a folder"),
        ({"path": str(tmp_path), "name": "taken"}, "already a project"),
        ({"path": str(tmp_path), "name": " "}, "1 to 100 characters"),
        ({"git_url": "--upload-pack=true"}, "A git URL looks like"),
        ({"git_url": "ext::true"}, "A git URL looks like"),
        ({"git_url": tmp_path.as_uri()}, "does not appear to be a git repository"),
    ]:
        assert problem in api.refusal("/projects", {"name": "new"} | body)["detail"]
    assert Project.objects.count() == 1


def test_a_url_is_shown_without_its_credentials():
    assert Project(git_url="https://me:p@ss@example.org/a.git").source == "https://example.org/a.git"


def test_who_may_do_what(admin, member, member_api, tmp_path):
    project = make_project(admin, {"a.py": "x = 1\n"})
    send = member_api.http.request
    assert send("POST", "/projects", json={"name": "a", "path": str(tmp_path)}).status_code == 403
    assert send("DELETE", "/projects/demo").status_code == 403
    assert send("POST", "/projects/demo/issues", files={"files": ("a.json", b"[]")}).status_code == 403

    Restriction.objects.create(source=source_key(project), name=project.name)
    assert member_api.all("/projects") == []
    for part in ("files", "skipped", "files/a.py", "search?query=x"):
        assert send("GET", f"/snapshots/{project.snapshot_id}/{part}").status_code == 404

    set_role(member, Role.VIEWER)
    assert send("POST", "/projects/upload", data={"name": "a"}, files={"files": ("a.md", b"a")}).status_code == 403


def test_deleting_a_project_deletes_its_text_and_no_other(api):
    upload(api, {"a.md": b"shared", "b.md": b"only here"}, "one")
    other = upload(api, {"a.md": b"shared"}, "other")
    assert api.http.delete("/projects/one").status_code == 204
    assert "only here" not in everything_stored()
    assert "shared" in everything_stored()
    assert contents_of(other).text("a.md") == "shared"


def test_issues_and_pull_requests_are_attached(api):
    upload(api, {"a.md": b"Notes"})
    comment = {"author": None, "body": "The cache\r\nis never cleared.", "createdAt": "2026-01-02T03:04:05Z"}
    issues = [{"number": 7, "title": "Stale prices", "labels": [{"name": "bug"}], "comments": [comment]}]
    pulls = [{"number": 8, "title": "Clear it", "url": "https://example.org/o/r/pull/8", "body": None}]
    for export in (json.dumps(issues).encode("utf-16"), json.dumps(pulls).encode()):
        project = api.post("/projects/notes/issues", files={"files": ("export.json", export)})

    assert use(project, "list_files", glob="issue:*") == "issue:7\nissue:8"
    assert use(project, "search", query="stale cache").startswith("issue:7:")
    assert "# Pull request 8: Clear it" in use(project, "read_file", path="pr:8")
    refusal = api.refusal("/projects/notes/issues", files={"files": ("bad.json", b'[{"title": "a"}]')})
    assert refusal["detail"].startswith("bad.json, entry 1: number: Field required.")


def test_a_virtual_environment_in_a_zip_is_left_out(api):
    files = {"shop/app.py": "x = 1", "shop/py311/pyvenv.cfg": "home = /usr", "shop/py311/lib/six.py": "y = 2"}
    contents = contents_of(upload(api, {"shop.zip": zipped(files)}))
    assert (contents.paths, contents.manifest.skipped) == (["shop/app.py"], {"shop/py311/": "made by a tool"})
