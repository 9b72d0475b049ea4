import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.sources import embeddings
from runs.sources.search import rereading, search
from runs.sources.search.passages import LONGEST, cut
from runs.sources.search.terms import terms
from runs.sources.snapshots import take_snapshot
from tests.support.projects import commit, make_project

HANDLER = "def handle(request):\n    return send(request)\n"
FILES = {
    "shop/dates.py": "def parseHTTPDate(text):\n    return text\n",
    "shop/client.py": "from shop.dates import parseHTTPDate\n\nprint(parseHTTPDate(header))\n",
    "tests/test_dates.py": "def test_it():\n    assert parseHTTPDate(parseHTTPDate(1))\n",
    "shop/api/views.py": HANDLER,
    "shop/web/views.py": HANDLER,
    "shop/errors.py": "raise Error('the cart has no items')\n",
    "shop/stock.py": "items = 1\ncart = 2\nerror = 3\n",
    "docs/配送.md": "配送には三日かかります。\n",
    "empty.py": "",
}


@pytest.fixture
def first(admin):
    project = make_project(admin, FILES)
    return lambda query: search(project.snapshot_id, query, semantic=False).files[:1]


def test_names_are_split_and_stemmed():
    assert terms("the parseHTTPDates") == terms("parse_http_dates")
    assert terms("parsing dates") == [term for term in terms("parseDate") if term != terms("parsedate")[0]]


def test_each_kind_of_clue_leads_to_its_file(first):
    frames = 'File "/srv/shop/api/views.py", line 2, in handle\n  File "C:\\shop\\web\\views.py", line 2, in handle'
    for query, path in {
        "Where are HTTP dates parsed?": "shop/dates.py",
        "parseHTTPDate": "shop/dates.py",
        "Which test covers parseHTTPDate?": "tests/test_dates.py",
        "What does shop.web.views.handle do?": "shop/web/views.py",
        f"It crashes\n  {frames}": "shop/web/views.py",
        "It crashes\n    at handle (/srv/shop/web/views.py:2:1)\n    at handle (/srv/shop/api/views.py:2:1)": (
            "shop/web/views.py"
        ),
        "I get “Error: the cart has no items”": "shop/errors.py",
        "三日": "docs/配送.md",
    }.items():
        assert first(query) == [path], query
    assert first("zebra") == first("the") == first("") == []


@given(st.lists(st.sampled_from(["cart", "\n", "/", ".", "empty.py", ":1", '  File "', "\0", "\ud800", "é", " "])))
def test_any_question_can_be_asked(first, parts):
    assert set(first("".join(parts))) <= set(FILES)


def test_commits_are_searched_only_when_asked_for(admin):
    project = make_project(admin, {})
    assert search(project.snapshot_id, "retry").files == []
    sha = commit(project.path, "Retry payments", {"a.py": "retry = 3\n"})
    snapshot_id = take_snapshot(project.id).id
    assert [passage.path for passage in search(snapshot_id, "retry").passages] == ["a.py"]
    commits = search(snapshot_id, "retry", among=lambda path: path.startswith("commit:"))
    assert ([passage.path for passage in commits.passages], commits.files) == ([f"commit:{sha[:12]}"], [])


@given(st.integers(1, 300), st.sets(st.integers(1, 300)))
def test_passages_cover_every_line_once(count, starts):
    spans = list(cut([b"@x" if n % 3 else b"x" for n in range(count)], sorted(n for n in starts if n <= count)))
    assert [line for first, last in spans for line in range(first, last + 1)] == list(range(1, count + 1))
    assert all(last - first < LONGEST for first, last in spans)


MEANINGS = {"a.md": "Policy: pets must wear a leash.", "b.md": "Policy: we refund a returned purchase."}


def test_meaning_decides_where_words_do_not(admin, embedding_model):
    snapshot_id = make_project(admin, MEANINGS).snapshot_id
    assert search(snapshot_id, "policy on getting money back").files == ["b.md", "a.md"]
    assert search(snapshot_id, "policy on dogs").files == ["a.md", "b.md"]
    assert (embeddings.embed(["a dog"])[0] == embeddings.embed(["something much longer", "a dog"])[1]).all()


def test_a_project_of_code_never_loads_the_embedding_model(admin, monkeypatch):
    monkeypatch.setattr(rereading, "embed", None)
    ranking = search(make_project(admin, FILES).snapshot_id, "parseHTTPDate")
    assert (len(ranking.files), ranking.semantic) == (3, False)


def test_search_works_without_the_embedding_model(admin, monkeypatch, caplog):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(embeddings, "MODEL", "swarmweb/never-downloaded")
    monkeypatch.setattr(embeddings, "_model", embeddings._model.__wrapped__)
    monkeypatch.setattr(rereading, "_no_model_until", 0)
    ranking = search(make_project(admin, MEANINGS).snapshot_id, "refund policy")
    assert (ranking.files, ranking.semantic) == (["b.md", "a.md"], False)
    assert "could not be downloaded" in caplog.text
