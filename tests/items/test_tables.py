import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.refusal import BadInput
from runs.service.exports.xlsx import PARTS, SHEET_START
from runs.sources import documents
from runs.sources.item_files import Reading, Upload, read_rows
from tests.support.exports import csv_text, jira_export, workbook, zipped

TABLE = [
    ["Nº", "Größe der Anfrage", "Notiz"],
    ["007", "Bitte ändern Sie die Adresse für München, danke", "a; b"],
    ["008", 'Die Rechnung ist überfällig\nund "falsch"', ""],
    ["009", "Schöne Grüße | später", "x"],
]
ITEMS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
PLAIN = csv_text(TABLE)
CELL = "<c><v>1</v></c></row>"


def read(name, data, reading=None):
    return [row.fields for row in read_rows(Upload(name, data.encode() if isinstance(data, str) else data), reading)]


def without_references(rows):
    return zipped(PARTS | {"xl/worksheets/sheet1.xml": f"{SHEET_START}{rows}</sheetData></worksheet>"})


WAYS = {
    "plain.csv": PLAIN,
    "semicolons.csv": csv_text(TABLE, delimiter=";"),
    "pipes.csv": csv_text(TABLE, delimiter="|"),
    "tabs.tsv": csv_text(TABLE, delimiter="\t"),
    "old-mac.csv": PLAIN.replace("\r\n", "\r"),
    "bom.csv": PLAIN.encode("utf-8-sig"),
    "unicode-text.csv": csv_text(TABLE, delimiter="\t").encode("utf-16"),
    "windows.csv": PLAIN.encode("cp1252"),
    "sep-line.csv": "sep=;\r\n" + csv_text(TABLE, delimiter=";"),
    "title.csv": "Week 12, all teams; draft\n\n" + csv_text(TABLE, delimiter="\t"),
    "padded-title.csv": csv_text([["Report", "", ""], ["Exported:", "2027-01-02", ""], ["", "", ""], *TABLE]),
    "empty-rows.csv": csv_text([[], TABLE[0], ["", "", ""], *TABLE[1:], [" "]]),
    "joined.csv": csv_text(TABLE[:2]) + "\ufeff" + csv_text([TABLE[0], *TABLE[2:]]),
    "spaced-header.csv": csv_text([[f"{name} " for name in TABLE[0]], *TABLE[1:]]),
    "trailing-separator.csv": csv_text([[*row, ""] for row in TABLE]),
    "list.json": json.dumps(ITEMS),
    "wrapped.json": json.dumps({"count": 3, "data": {"tickets": ITEMS}}, indent=2),
    "paged.json": json.dumps(ITEMS[:1]) + json.dumps(ITEMS[1:]),
    "list-of-pages.json": json.dumps([ITEMS[:1], ITEMS[1:], []]),
    "pandas.json": json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*TABLE, strict=True)}),
    "columns.json": json.dumps({name: cells for name, *cells in zip(*TABLE, strict=True)}),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, ITEMS)),
    "sheet.xlsx": workbook({"Tickets": [["Report"], [], *TABLE]}),
    "two-sheets.xlsx": workbook({"May": TABLE[:2], "June": [TABLE[0], *TABLE[2:]]}),
    "inside.zip": zipped({"a/t.csv": PLAIN, "__MACOSX/a/._t.csv": "x"}),
}


@pytest.mark.parametrize("name", WAYS)
def test_the_same_table_however_it_was_saved(name):
    assert read(name, WAYS[name]) == ITEMS


@pytest.mark.parametrize("title", ["Summary,,,", "Title,Weekly export\nExported,2027-01-04\n", "Description,Open,,"])
def test_a_title_may_have_a_word_that_also_names_columns(title):
    rows = read("a.csv", f"{title}\nTicket,Subject,Body,Status\n1,a,b,new\n2,c,d,new\n3,e,f,\n")
    assert [row["Ticket"] for row in rows] == ["1", "2", "3"]


@pytest.mark.parametrize("texts", [['"Reset" does nothing', '"Quoted"'], ['"Never closed', "Fine", 'A 5" disk', '7"']])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(texts, encoding):
    table = "id\ttext\r\n" + "".join(f"{number}\t{text}\r\n" for number, text in enumerate(texts))
    assert read("a.tsv", table.encode(encoding)) == [{"id": str(n), "text": text} for n, text in enumerate(texts)]


def test_a_quoted_stack_trace_in_a_tsv_is_one_cell():
    assert read("a.tsv", 'id\ttext\n1\t"Error\n\tat main"\n') == [{"id": "1", "text": "Error\n\tat main"}]


def test_repeated_column_names_keep_every_value():
    first = read("jira.csv", jira_export())[0]
    assert (first["Comment"], first["Comment (2)"]) == ("1/Jan/27;ab1;Seen", "+1")
    assert read("a.csv", "a,a (2),a\n1,2,3\n") == [{"a": "1", "a (2)": "2", "a (3)": "3"}]
    assert read("a.jsonl", '{"a": 1, "a": 2}') == [{"a": 1, "a (2)": 2}]


def test_one_column_keeps_its_commas_and_an_unnamed_column_its_values():
    assert read("a.csv", "text\nHello, you\nYes, me\n") == [{"text": "Hello, you"}, {"text": "Yes, me"}]
    assert read("a.csv", ",note\n0,a\n1,b\n")[1] == {"Column 1": "1", "note": "b"}


@pytest.mark.parametrize("text", ["\x1b[31mFailed\x1b[0m", "+ABCDEFGH", "a ~{abcd~} b"])
def test_plain_text_that_looks_like_another_encoding_stays_as_written(text):
    assert read("a.csv", f"id,text\n1,{text}\n") == [{"id": "1", "text": text}]


def test_rows_of_units_and_totals_are_left_out_with_a_note():
    reading = Reading()
    table = "id,text,cost,time\n,,[EUR],min\n1,a,2.50,3\nSubtotal,,2.50,3\n2,b,1,4\n,Total:,3.50,7\n"
    assert [row["id"] for row in read("a.csv", table, reading)] == ["1", "2"]
    assert [note.partition(" was ")[0] for note in reading.notes] == [f"a.csv, line {n}" for n in (2, 4, 6)]


@pytest.mark.parametrize(
    "table",
    ["text\nHi\nTotal", "text,id\nTotal,1\nHi,2", "text,team\nHi,a\nTotal,b", "text,n\nHi,n/a\nYo,1", "n\nnone\n1"],
)
def test_items_that_only_resemble_them_stay(table):
    assert len(read("a.csv", table)) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(encoding, monkeypatch):
    monkeypatch.setattr(documents, "BLOCK_BYTES", 500)
    table = csv_text([["a", "b", "c"], *[["1", "plain", "x"]] * 300, *TABLE[1:]])
    assert [list(row.values()) for row in read("a.csv", table.encode(encoding))[-3:]] == TABLE[1:]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_say_how_its_names_are_written(encoding):
    name = "café.md".encode(encoding)
    data = zipped({"x" * (len(name) - 3) + ".md": "Hello"}).replace(b"x" * (len(name) - 3) + b".md", name)
    assert read("a.zip", data)[0]["file"] == "café.md"


def test_a_very_long_cell_is_whole():
    assert read("a.csv", csv_text([["id", "text"], ["1", "a\n" * 600_000]]))[0]["text"] == "a\n" * 600_000


def test_nested_json_becomes_dotted_columns_and_large_numbers_stay_exact():
    record = '{"id": 123456789012345678901234, "via": {"from": {"name": "x"}}, "tags": [{"a": 1}], "n": 0.5}'
    expected = {"id": "123456789012345678901234", "via.from.name": "x", "tags": [{"a": 1}], "n": 0.5}
    assert read("a.json", f'{{"tickets": [{record}], "next_page": null}}') == [expected]
    assert read("a.json", record) == [expected]


def test_a_json_file_of_one_ticket_does_not_silently_become_its_comments():
    ticket = {"subject": "Down", "comments": [{"body": "Seen"}, {"body": "Fixed"}]}
    assert read("a.json", json.dumps({"Ticket_ID": 7} | ticket)) == [{"Ticket_ID": 7} | ticket]
    reading = Reading()
    assert read("a.json", json.dumps(ticket), reading) == ticket["comments"]
    assert reading.notes == ["a.json: the items are the list “comments”. Left out: subject."]


@pytest.mark.parametrize("keys", [("T-1", "T-2"), ("7", "8")])
@pytest.mark.parametrize("wrap", [lambda keyed: keyed, lambda keyed: {"tickets": keyed}])
def test_json_keyed_by_id_has_an_item_for_each_key(keys, wrap):
    reading, first, second = Reading(), {"text": "a", "comments": [{"body": "b"}]}, {"text": "c"}
    rows = read("a.json", json.dumps(wrap(dict(zip(keys, (first, second), strict=True)))), reading)
    assert rows == [{"key": keys[0]} | first, {"key": keys[1]} | second]
    assert "each of its objects is an item" in reading.notes[0]


@pytest.mark.parametrize("item", [{}, {"ticket": {"text": "a"}}, {"meta": {"n": 1}, "ticket": {"text": "a"}}])
def test_one_nested_object_is_still_one_item(item):
    assert len(read("a.json", json.dumps(item))) == 1


def test_a_column_may_hold_objects_and_a_lone_list_holds_texts():
    assert read("a.json", '{"id": {"0": 1}, "via": {"0": {"from": "x"}}}') == [{"id": 1, "via.from": "x"}]
    assert read("a.json", '{"reviews": ["a", "b"]}') == [{"text": "a"}, {"text": "b"}]


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ("My card is late\nWhere is it\n", "line 1 was taken as the header"),
        ("T-1,My card is late\nT-2,Where is it\n", "line 1 was taken as the header"),
        ("id,text,team\n1,a,b\n2,,\n3,c,d\n4,e,f\n\n\nAll cases\nConfidential\n", "from line 8 on"),
    ],
)
def test_a_missing_header_and_a_footer_are_pointed_out(table, note):
    read("a.csv", table, reading := Reading())
    assert [note in said for said in reading.notes] == [True]


def test_a_workbook_keeps_zeros_that_only_its_format_shows_and_names_the_sheet_it_left_out():
    reading = Reading()
    book = workbook({"Notes": [["Read me"]], "Data": [["id", "n"], [(7, "padded"), 12], [(81, "padded"), 0.1 + 0.2]]})
    assert read("a.xlsx", book, reading) == [{"id": "00007", "n": "12"}, {"id": "00081", "n": "0.3"}]
    assert "“Notes” was left out" in reading.notes[0]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", 'id,text\n1,ok\n2,"never closed\n3,c\n', "a.csv, line 3: a cell starts with a quotation mark"),
        ("a.json", '{"open": [{"a": 1}], "closed": [{"a": 2}]}', r"several lists \(open, closed\)"),
        ("a.json", "[" * 100_000, "nested more than"),
        ("a.xlsx", workbook({"A": [["id"], *[[]] * 2000, ["x"]]}, "XFD"), "spans more than 10,000,000 cells"),
        ("a.xlsx", without_references("<row>" + "<c/>" * 9999 + CELL + "<row/>" * 999 + "<row>" + CELL), "spans more"),
        ("a.csv", "id,text\n1,a".encode("utf-16") + b"\0", "not a text file"),
        ("a.json", "[1]", "item 1 is not a JSON object"),
        ("a.xlsx", "id,text", "not what its extension says"),
        ("a.xlsx", zipped({"a.txt": "x"}), "cannot be read as an Excel workbook"),
        ("a.csv", ",".join(f"c{n}" for n in range(2001)) + "\n1", "the limit is 2,000"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_file_that_cannot_be_read_names_the_cause(name, data, cause):
    with pytest.raises(BadInput, match=cause):
        read(name, data)


@given(st.lists(st.text('ab ,;|"\n\t', max_size=12), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_any_cell_survives_any_separator(cells, separator):
    rows = read("a.csv", csv_text([("id", "text"), *enumerate(cells)], delimiter=separator))
    assert [row["text"] for row in rows] == cells
