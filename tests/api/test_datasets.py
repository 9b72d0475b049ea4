import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.models import Dataset
from runs.sources.item_files import Upload, read_rows


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "id,text\n007,Café\n".encode()),
        ("a.csv", "id;text\r\n\r\n007;Café\r\n".encode("utf-8-sig")),
        ("a.tsv", "id\ttext\n007\tCafé\n".encode("utf-16")),
        ("a.jsonl", '{"id": "007", "text": "Café"}\n\n'.encode()),
    ],
)
def test_the_same_items_however_they_were_saved(api, name, data):
    items = api.all(f"/datasets/{api.upload(data, name)}/items")
    assert items == [{"item_id": "007", "fields": {"id": "007", "text": "Café"}}]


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


@given(st.lists(st.text(st.sampled_from('ab ,;"\n\t'), max_size=12), min_size=1, max_size=8))
def test_any_cell_survives_csv(cells):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "text"), *enumerate(cells)])
    assert [row.fields["text"] for row in read_rows(Upload("a.csv", file.getvalue().encode()))] == cells
