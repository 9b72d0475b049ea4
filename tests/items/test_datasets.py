import io

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from runs.models import Dataset, Restriction
from runs.models.access import visible_datasets, visible_runs
from runs.models.people import source_key
from runs.service.uploads import import_paths
from tests.support.exports import jira_export, pdf, zipped
from tests.support.maps import RULES_RECIPE
from tests.support.projects import make_project


def upload(api, files, **data):
    return api.post("/datasets", files=[("files", file) for file in files.items()], data=data)


def items(api, dataset):
    return {item["item_id"]: item["fields"] for item in api.all(f"/datasets/{dataset['id']}/items")}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "", "a.csv has no items"),
        ("a.csv", "id,text\n1,a\n1,b\n", "line 3 has the id “1”, and so has a.csv, line 2"),
        ("a.csv", "id,text\n,a\n", "line 2 has nothing in its “id” column"),
        ("a.csv", "id,text\n1,a,b\n", "line 2 has 3 cells"),
        ("a.jsonl", '{"id": 1}\n{oops\n', "line 2 is not JSON"),
        ("a.exe", "MZ", "Swarmweb reads .csv"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_leaves_nothing(api, name, data, cause):
    assert cause in api.refusal("/datasets", files={"files": (name, data)})["detail"]
    assert not Dataset.objects.exists()


def test_more_than_max_items_is_refused(api):
    api.caps(max_items=2)
    assert "max_items" in api.refusal("/datasets", files={"files": ("a.csv", "text\na\nb\nc\n")})["detail"]


def test_the_id_and_text_columns_are_proposed_and_the_id_can_be_chosen(api):
    dataset = upload(api, {"jira.csv": jira_export()})
    assert (dataset["id_column"], dataset["text_columns"]) == ("Issue key", ["Summary", "Description"])
    assert next(iter(items(api, upload(api, {"jira.csv": jira_export()}, id_column=" issue ID")))) == "010"
    assert list(items(api, upload(api, {"a.csv": "id,text\nx,a\nx,b"}, id_column=""))) == ["1", "2"]
    assert upload(api, {"a.csv": "Customer id,text\nx,a\nx,b"})["id_column"] == ""


def test_several_tables_share_columns_whatever_their_case(api):
    dataset = upload(api, {"a.csv": "id,text\n1,a", "b.jsonl": '{"ID": "2", "Text": "b"}'})
    assert items(api, dataset) == {"1": {"id": "1", "text": "a"}, "2": {"id": "2", "text": "b"}}


def test_documents_are_one_item_each_as_files_in_a_zip_or_in_a_folder(api, admin, tmp_path):
    word, saved = docx.Document(), io.BytesIO()
    word.add_paragraph("Invoice 2")
    word.add_table(1, 2).cell(0, 1).text = "40 EUR"
    footnotes = (
        f"<w:footnotes {nsdecls('w')}><w:footnote><w:p><w:r><w:t>Net</w:t></w:r></w:p></w:footnote></w:footnotes>"
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, footnotes.encode())
    word.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    word.save(saved)
    files = {"a.pdf": pdf("Invoice 1"), "b.docx": saved.getvalue(), "c.md": "# Café\r\n".encode("utf-16")}
    for name, data in (files | {".DS_Store": b"x"}).items():
        (tmp_path / name).write_bytes(data)
    expected = {"a.pdf": "Invoice 1", "b.docx": "Invoice 2\n | 40 EUR\nNet", "c.md": "# Café\n"}

    folder = {"id": import_paths(admin, [tmp_path]).id}
    for dataset in (upload(api, files), upload(api, {"all.zip": zipped(files)}), folder):
        assert {name: fields["text"] for name, fields in items(api, dataset).items()} == expected


def test_every_unreadable_document_is_named_at_once(api):
    archive = zipped({"good.pdf": pdf("Fine"), "scan.pdf": pdf(""), "torn.pdf": "%PDF", "photo.png": "x"})
    detail = api.refusal("/datasets", files={"files": ("a.zip", archive)})["detail"]
    assert all(part in detail for part in ("scan.pdf has no text", "torn.pdf is damaged", "photo.png: Swarmweb reads"))
    assert not Dataset.objects.exists()


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.docx"])
def test_an_archive_that_declares_too_much_is_refused_unread(api, name):
    archive = bytearray(zipped({"a.txt": "x"}))
    size_at = archive.index(b"PK\x01\x02") + 24
    archive[size_at : size_at + 4] = (2**30).to_bytes(4, "little")
    assert "unpacks to 1,024 MB" in api.refusal("/datasets", files={"files": (name, bytes(archive))})["detail"]


def test_a_projects_functions_are_items_that_keep_its_restriction(api, admin, member):
    source = "class A:\n    @property\n    def b(self):\n        return 1\n\n\nasync def c():\n    def inner(): ...\n"
    project = make_project(admin, {"m.py": source, "old.py": "print 1", "notes.md": "Hi"})
    dataset = api.post("/datasets/from-project", {"project": project.name, "unit": "functions"})
    functions = items(api, dataset)

    assert list(functions) == ["m.py::A.b", "m.py::c"]
    assert functions["m.py::A.b"]["text"] == "    @property\n    def b(self):\n        return 1"
    assert "old.py was left out" in dataset["notes"][0]
    assert list(items(api, api.post("/datasets/from-project", {"project": project.name, "glob": "*.md"}))) == [
        "notes.md"
    ]

    api.post("/runs", {"kind": "map", "dataset": dataset["id"], "recipe": RULES_RECIPE})
    assert visible_datasets(member).count() == 2
    Restriction.objects.create(source=source_key(project), name=project.name)
    assert not visible_datasets(member).exists()
    assert not visible_runs(member).exists()
