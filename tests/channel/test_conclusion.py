import pytest

from runs.strategies.channel.cited import MAX_CHECKED
from runs.strategies.channel.conclusion import FAILED_MARK, NO_QUOTE_MARK, check_conclusion
from runs.strategies.channel.plan import Evidence
from tests.support.channels import FILES
from tests.support.projects import make_project

EVIDENCE = [Evidence(id="E1", text="The fee is\ncharged twice.")]
HOLDS = [
    'It sums: cart.py:5 "sum(prices)".',
    'It sums (`cart.py:5` "return sum(prices) + fee("card")").',
    "It sums, cart.py:4-5 “def total(prices):\n return sum”",
    'See `my docs/read me.txt:1` "Read this".',
    "It sums: `cart.py:5` `sum(prices)`.",
    'It sums: **cart.py#L5** "sum(prices)".',
    'It sums: `cart.py`, line 5: "sum(prices)".',
    'Built by Makefile:1 "all: test"',
]
FAILS = {
    'It multiplies: cart.py:5 "math.prod(prices)".': f"It multiplies: {FAILED_MARK}.",
    'cart.py:5, "math.prod(prices)"': FAILED_MARK,
    "cart.py:5 — “math.prod(prices)”": FAILED_MARK,
    "`cart.py:5` `math.prod(prices)`": FAILED_MARK,
    'So (**cart.py:5**) "math.prod(prices)".': f"So {FAILED_MARK}.",
    'So (`cart.py`, line 5: "math.prod(prices)").': f"So ({FAILED_MARK}).",
    "See cart.py:4-5.": f"See cart.py:4-5 {NO_QUOTE_MARK}.",
    "See `cart.py:90`.": f"See `cart.py:90` {NO_QUOTE_MARK}.",
    "See ghost.py lines 1-2.": f"See {FAILED_MARK}.",
    'At 10:30 "see ghost.py:1"': f'At 10:30 "see {FAILED_MARK}"',
    "See issue:7:1.": f"See {FAILED_MARK}.",
    "See evidence:E2.": f"See {FAILED_MARK}.",
    'See evidence:E1 "charged once".': f"See {FAILED_MARK}.",
}


@pytest.fixture
def check(admin):
    project = make_project(admin, FILES | {"my docs/read me.txt": "Read this.\n", "Makefile": "all: test\n"})
    return lambda text: check_conclusion(text, project.snapshot_id, EVIDENCE)


def test_citations_that_hold_pass_and_the_others_are_marked(check):
    for text in HOLDS:
        found = check(text)
        assert (found.text, len(found.claims), found.rejected_claims) == (text, 1, []), text
    for text, marked in FAILS.items():
        found = check(text)
        assert (found.text, found.claims, len(found.rejected_claims)) == (marked, [], 1), text
    assert len(check("`cart.py:4` `ghost.py:1`").rejected_claims) == 2


def test_lines_are_put_right_evidence_is_cited_and_other_colons_are_left_alone(check):
    assert check('First. It sums: cart.py:1-2 "sum(prices)"').text == 'First. It sums: cart.py:5 "sum(prices)"'
    assert check('First. It sums: cart.py:5 "sum(prices)"').claims[0].text == "It sums"
    assert check('evidence:E1 "is charged twice", and evidence:E1').cited_evidence == ["E1"]
    assert len(check('cart.py:5 "sum(prices)" ' * (MAX_CHECKED + 1)).rejected_claims) == 1
    plain = "At 10:30 on localhost:8000, 127.0.0.1:80, example.com:443 or http://a.b/c.py:3, in a 3:1 ratio."
    assert check(plain).model_dump(exclude_defaults=True).keys() == {"text", "snapshot_id"}
    assert check(plain).text == plain
