import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.sources.citations import Citation, Claim, check_claims
from tests.support.projects import make_project

SOURCE = """\
LIMIT = 100
\f
def is_unsafe(order):
    if order.total > LIMIT:
        return True

def is_large(order):
    if order.total > LIMIT:
        return True
"""


@pytest.fixture
def check(admin):
    files = {"shop/orders.py": SOURCE, ".env": "PASSWORD=hunter2", "long.txt": "word\n" * 100}
    project = make_project(admin, files, issues=[{"number": 4, "title": "Large orders fail"}])

    def check(*citations):
        cited = [Citation(**dict(zip(Citation.model_fields, citation, strict=True))) for citation in citations]
        return check_claims(project.snapshot_id, [Claim(text="A claim.", citations=cited)])

    return check


def test_a_true_quote_gets_its_exact_lines_and_the_files_own_spacing(check):
    for given_as, becomes, moved in [
        (("shop/orders.py", 1, 9, "def is_unsafe"), ("shop/orders.py", 3, 3, "def is_unsafe"), 0),
        (("./shop/orders.py", 40, -2, "LIMIT  =  100"), ("shop/orders.py", 1, 1, "LIMIT = 100"), 1),
        (("shop/orders.py", 7, 7, "order.total > LIMIT"), ("shop/orders.py", 8, 8, "order.total > LIMIT"), 1),
        (("shop/orders.py", 4, 5, "LIMIT: return True"), ("shop/orders.py", 4, 5, "LIMIT:\n        return True"), 0),
        (("#4", 1, 1, "Large orders fail"), ("issue:4", 1, 1, "Large orders fail"), 0),
    ]:
        checked = check(given_as)
        assert (tuple(checked.passed[0].citations[0].model_dump().values()), checked.moved) == (becomes, moved)


def test_anything_else_is_rejected_with_the_reason(check):
    true = ("shop/orders.py", 1, 1, "LIMIT = 100")
    for citations, reason in [
        ([], "no citation"),
        ([("orders.py", 1, 1, "LIMIT = 100")], "not in the project. Similar: shop/orders.py"),
        ([("../shop/orders.py", 1, 1, "LIMIT = 100")], "not in the project"),
        ([(".env", 1, 1, "PASSWORD")], "left out of the snapshot: likely a secret"),
        ([("shop/orders.py", 1, 1, "LIMIT = 10")], "not in shop/orders.py"),
        ([("shop/orders.py", 3, 3, "safe(order)")], "not in shop/orders.py"),
        ([("shop/orders.py", 1, 1, "limit = 100")], "not in shop/orders.py"),
        ([("shop/orders.py", 3, 5, "def is_unsafe(order): ... return True")], "not in shop/orders.py"),
        ([("shop/orders.py", 1, 1, " \n")], "too short"),
        ([("long.txt", 1, 100, "word\n" * 100)], "longer than 80 lines"),
        ([("issue:5", 1, 1, "Large orders fail")], "not in the project"),
        ([true, ("shop/orders.py", 5, 5, "return False")], "not in shop/orders.py"),
    ]:
        checked = check(*citations)
        assert checked.passed == []
        assert reason in checked.rejected[0].reason


@given(st.integers(0, 60), st.integers(0, 60), st.sampled_from(["", "", " ", "x", "\n"]), st.integers(), st.integers())
def test_whatever_passes_is_really_at_its_lines(check, start, length, inserted, first, last):
    tokens = SOURCE.split(" ")[start % 20 :][:length]
    quote = " ".join(tokens[:2]) + inserted + " " + " ".join(tokens[2:])
    checked = check(("shop/orders.py", first, last, quote))
    if inserted != "x" and len("".join(quote.split())) > 3:
        assert checked.passed
    for claim in checked.passed:
        cited = claim.citations[0]
        assert cited.quote in "\n".join(SOURCE.split("\n")[cited.start_line - 1 : cited.end_line])
        assert cited.quote.split() == quote.split()
