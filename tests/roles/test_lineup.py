import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.llm.prices import Model
from runs.models import SwarmRole
from runs.strategies.roles.depth import estimate_depth, size_for
from runs.strategies.roles.plan import Role, Study
from tests.support.roles import roles_spec


@pytest.mark.parametrize(
    ("choice", "count", "said"),
    [
        ({"depth": None}, 5, "estimated because it asks for a judgement"),
        ({"depth": 5}, 5, "explorer 20%, depth analyst 30%, trend analyst 15%, verifier 20%, synthesizer 15%"),
        ({"size": 4}, 4, "Size 4"),
        ({"size": 5, "roles": ["explorer", "explorer"]}, 2, "explorer 57%, synthesizer 43%"),
        ({"roles": ["critic"], "single_agent": True}, 1, "One agent"),
    ],
)
def test_the_quote_shows_the_line_up_and_why(api, provider, choice, count, said):
    quote = api.post("/quotes", roles_spec(**choice))
    assert quote["children"] == count
    assert said in quote["notes"][0]


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        ({"task": " "}, "task"),
        ({"task": None}, "give a “task”"),
        ({"depth": 11}, "depth"),
        ({"size": 8}, "There are 7 roles"),
        ({"roles": ["poet"]}, "no role “poet”"),
        ({"roles": ["synthesizer"]}, "other than the synthesizer"),
        ({"tasks": ["Why?"] * 20}, "21 tasks are more than the 20"),
        ({"cap_usd": "0.05"}, "It needs a cap of"),
    ],
)
def test_a_launch_that_cannot_work_is_refused(api, provider, choice, said):
    assert said in api.refusal("/runs", roles_spec(**choice))["detail"]


def test_an_admins_edit_changes_the_next_line_up(api, pages, provider):
    role = {"name": "lawyer", "brief": "Mind the law.", "stage": "research", "rank": 0, "share": 65, "max_turns": 2}
    assert "no known price" in pages.post("/admin/runs/swarmrole/add/", role | {"model": "chaep"}).text
    pages.post("/admin/runs/swarmrole/add/", role | {"model": "cheap"})
    assert "lawyer 65%, explorer 20%, synthesizer 15%" in api.post("/quotes", roles_spec())["notes"][0]


@pytest.mark.parametrize("rank", [0, 99])
def test_the_synthesizers_rank_does_not_change_the_size(api, provider, rank):
    SwarmRole.objects.filter(name="synthesizer").update(rank=rank)
    assert api.post("/quotes", roles_spec(depth=2))["children"] == 3


@pytest.mark.parametrize(
    ("task", "size"),
    [
        ("What is a mutex?", 3),
        ("Compare PostgreSQL and SQLite.", 5),
        ("Is Postgres or SQLite better for us?", 5),
        ("Weigh up in detail where batteries are heading, and whether they are worth investing in.", 7),
        ("Give a comprehensive assessment of the risks and the future of solid-state batteries.", 7),
    ],
)
def test_depth_is_estimated_from_the_wording(task, size):
    assert size_for(estimate_depth(task).depth) == size


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(0, 10**9)), min_size=2, max_size=8), st.integers(0, 10**10))
def test_shares_never_pass_the_budget_and_the_least_budget_serves_every_role(needs, extra):
    common = {"brief": "", "model": Model(id="m", tiers=()), "max_turns": 1, "tailored": False, "source": "memory"}
    roles = [
        Role(name=str(number), stage="research" if number else "synthesis", share=share, least=least, **common)
        for number, (share, least) in enumerate(needs)
    ]
    study = Study(task="", roles=roles, why="")
    assert sum(study.shares(extra).values()) <= extra
    shares = study.shares(study.least + extra)
    assert all(shares[role.name] >= role.least for role in roles)
