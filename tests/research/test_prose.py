import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.sources.citations import Citation
from runs.strategies.research.briefs import flag, parts_of
from runs.strategies.research.prose import Withheld, cut_to, without_unchecked_references, word_count

CHECKED = [Citation(path="app/a.py", start_line=3, end_line=5, quote="x = 60  # Fixes #7")]
words = st.text("abcdefé_", min_size=1, max_size=6)
texts = st.lists(words, max_size=60).map(" ".join)


@given(st.lists(texts, max_size=31), st.integers(50, 300))
def test_cut_texts_fit_and_keep_their_beginnings(parts, bound):
    cut = cut_to(parts, bound)
    assert word_count(cut) <= bound
    assert all(part.startswith(short.removesuffix("…")) for part, short in zip(parts, cut, strict=True))
    assert cut == parts or word_count(parts) > bound


@given(st.lists(words, min_size=8, max_size=40), st.data())
def test_any_long_run_of_a_file_is_removed_however_it_is_spaced(file_words, data):
    start = data.draw(st.integers(0, len(file_words) - 8))
    copy = data.draw(st.sampled_from([" ", "\n  ", ", "])).join(file_words[start:])
    assert Withheld([" ".join(file_words)], but=[]).removed_from(f"Look: {copy} OK") == "Look: […] OK"


def test_names_and_short_phrases_are_a_readers_own_words():
    source = "def send_with_retry(request, attempts=3):\n    a_very_long_name_on_its_own_line,\n    return None\n"
    prose = "send_with_retry may return None, and passes a_very_long_name_on_its_own_line."
    withheld = Withheld([source], but=[])
    assert withheld.removed_from(prose) == prose
    assert withheld.removed_from("It is def send_with_retry(request,  attempts=3):") == "It is […]):"


@pytest.mark.parametrize(
    "prose",
    [
        "See app/a.py:4-5.",
        "See `a.py`, line 4.",
        "It uses items[0] and `x = [1]`.",
        "It calls http://example.com:8080/.",
        "See lines 3 to 5 of a.py, and a.py (L4).",
        "It runs handlers[name](request) and `[f][0](x)`, and its commit defaced nothing.",
        "It is:\n\n```python\nx = 60\n...\n```\n\n> “Fixes #7”\n\nThat closed issue #7.",
    ],
)
def test_checked_references_and_code_are_left_alone(prose):
    assert without_unchecked_references(prose, CHECKED) == prose


@pytest.mark.parametrize(
    ("prose", "left"),
    [
        ("See line 99 of app/a.py.", "See […]."),
        ("See lines 4-9 in `app/a.py`.", "See `[…]`."),
        ("See `ghost.py` at line 4.", "See `[…]`."),
        ("See ghost.py (L12-L20) and a.py lines 3 to 9.", "See […] and […]."),
        ("See Dockerfile:77.", "See […]."),
        ("Since commit `deadbeef12`, issue #70 and PR #8.", "Since `[…]`, […] and […]."),
        ("See [the code](/snapshots/x/files/a.py) and [this](https://example.com/a.py#L1).", "See the code and this."),
        ("It waits.[7]", "It waits."),
        ("It is:\n\n```python\nx = 6\n```\n\nSo.", "It is:\n\n[…]\n\nSo."),
        ("It is:\n~~~\nx = 60\ny = 1", "It is:\n[…]"),
        ("It is:\n\n    x = 61", "It is:\n\n[…]"),
        ("They say:\n> Never retry.\n> ```\n> x = 1\n> ```\n\nSo.", "They say:\n[…]\n\nSo."),
    ],
)
def test_what_would_pass_for_a_citation_is_removed(prose, left):
    assert without_unchecked_references(prose, CHECKED) == left


@pytest.mark.parametrize("line", ["DATABASE_TIMEOUT=300", "请求失败后系统会等待七秒钟再重新发送一次"])
def test_a_line_with_no_space_in_it_is_still_file_text(line):
    assert Withheld([f"a\n{line}\n"], but=[]).removed_from(f"It says {line}.") == "It says […]."


@pytest.mark.parametrize(("text", "kept"), [("重试" * 500, 100), ("x" * 9000, 5000)])
def test_text_without_spaces_has_a_length_too(text, kept):
    assert cut_to([text], 50) == [f"{text[:kept]}…"]


def test_only_cited_commits_and_issues_may_be_named():
    checked = [Citation(path=path, start_line=1, end_line=1, quote="x") for path in ("commit:0123456789ab", "issue:12")]
    cited = "commit:0123456, commit:0123456789abcdef and issue:12"
    assert (
        without_unchecked_references(f"{cited}, not commit:fedcba9 or issue:1.", checked) == f"{cited}, not […] or […]."
    )


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("Where is the delay set? Who reads it?", 2),
        ("How are sessions stored, and when do they expire?", 2),
        ("List the routes and also their tests", 2),
        ("Find the cache key; then explain how it is purged", 2),
        ("How and when is a request retried?", 1),
        ("How do the reader and the writer share a lock?", 1),
        ("Where is the delay set? Cite the line.", 1),
        ("Which function opens the file and does the parsing?", 1),
    ],
)
def test_a_brief_that_asks_two_things_is_flagged(question, count):
    assert (len(parts_of(question)), bool(flag(question))) == (count, count > 1)
