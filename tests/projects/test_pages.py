from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from django.test import Client

from runs.models import Project
from runs.models.people import Restriction, source_key
from runs.sources.citations import Citation, Claim, file_url
from tests.support.projects import commit, make_project, write_files


def test_adding_a_project_shows_what_was_kept_and_skipped(pages, tmp_path):
    commit(tmp_path, "Start <b>", {"a b#.py": "def alpha(): ...\n", ".env": "A=1"})
    form = {"way": "register", "register-name": "shop", "register-path": str(tmp_path / "missing")}
    refused = pages.post("/projects/new/", form)
    assert "is not a folder" in refused.text
    assert 'value="shop"' in refused.text

    url = pages.post("/projects/new/", form | {"register-path": f"{tmp_path}/", "register-name": ""}).url
    assert Project.objects.get().name == tmp_path.name
    link = file_url(Project.objects.get().snapshot_id, "a b#.py")
    assert link in pages.get(url).text
    assert "def alpha" in pages.get(link).text
    assert "likely a secret" in pages.get(url, {"tab": "skipped"}).text
    assert "Start &lt;b&gt;" in pages.get(url, {"tab": "commits"}).text
    assert "def alpha" in pages.get(url, {"q": "alpha"}).text
    assert "Nothing has changed" in pages.post(url + "refresh/", follow=True).text
    pages.post(url + "issues/", {"files": SimpleUploadedFile("a.json", b'[{"number": 3, "title": "Slow"}]')})
    assert "Slow" in pages.get(url, {"tab": "issues"}).text
    assert pages.get(url, {"tab": "snapshots"}).text.count('href="?snapshot=') == 2
    assert url in pages.get("/projects/").text
    assert "and its snapshots" in pages.get(f"/admin/runs/project/{Project.objects.get().id}/delete/").text
    assert f"{tmp_path.name} was deleted" in pages.post(url + "delete/", follow=True).text
    assert pages.get(link).status_code == 404


def test_a_member_uploads_and_sees_no_restricted_file(admin, member):
    client = Client()
    client.force_login(member)
    assert "Folder on the server" not in client.get("/projects/new/").text
    files = [SimpleUploadedFile("a.md", b"One"), SimpleUploadedFile("b.md", b"Two")]
    page = client.post(
        "/projects/new/", {"way": "upload", "upload-name": "notes", "upload-uploads": files}, follow=True
    )
    assert page.context["snapshot"].file_count == 2

    closed = make_project(admin, {"a.py": "x = 1\n"})
    Restriction.objects.create(source=source_key(closed), name=closed.name)
    assert client.get(file_url(closed.snapshot_id, "a.py")).status_code == 404
    assert client.get(f"/projects/{closed.id}/").status_code == 404
    assert client.get(page.request["PATH_INFO"], {"snapshot": closed.snapshot_id}).status_code == 404


def test_a_citation_still_opens_after_the_code_moves_on_and_is_marked(admin, pages):
    project = make_project(admin, {"a.py": "first\n<script>second\nthird\n"})
    claim = Claim(text="Claim", citations=[Citation(path="a.py", start_line=2, end_line=2, quote="<script>second")])
    link = file_url(project.snapshot_id, "a.py", 2, 2)

    def claims():
        context = {"claims": [claim.model_dump()], "snapshot_id": project.snapshot_id}
        return render_to_string("projects/_claims.html", context)

    assert link in claims()
    write_files(project.path, {"a.py": "first\n<script>second\nother\n"})
    assert "stale" not in claims()
    for text, mark in [("<script>second\n", "have moved"), ("first\nother\n", "have changed"), (None, "no longer")]:
        write_files(project.path, {"a.py": text}) if text else Path(project.path, "a.py").unlink()
        page = pages.get(link).text
        assert "<mark>&lt;script&gt;second</mark>" in page
        assert page.count("<mark>") == 1
        assert mark in page
        assert mark in claims()
    project.delete()
    assert "&lt;script&gt;second" in claims()
    assert link not in claims()


def test_a_long_file_opens_around_its_cited_lines(admin, pages):
    project = make_project(admin, {"a.txt": "".join(f"row {number}\n" for number in range(1, 9001))})
    page = pages.get(file_url(project.snapshot_id, "a.txt", 5000, 5001)).text
    assert "<mark>row 5001</mark>" in page
    assert "row 1<" not in page
    assert "Show earlier lines" in page
    assert "Show later lines" in page
