import pytest

from runs.strategies.channel.routing import Author, Thread, mentions, wakes

HANDLES = ["lead", "scout", "scout-2", "critic"]
PERSON = Author(name="admin", kind="person")
LEADS_THREAD = Thread(starter="lead", agents=["lead", "scout", "critic"])


def woken(author, text="Hello.", thread=None):
    return wakes(Author(name=author, kind="agent") if isinstance(author, str) else author, text, thread, HANDLES)


def test_a_mention_wakes_that_agent_besides_the_other_rows():
    assert woken("scout", "Ask @critic.") == {"critic"}
    assert woken(PERSON, "@Scout, look again") == {"scout"}
    assert woken("scout", "cc @scout-2", LEADS_THREAD) == {"lead", "scout-2"}
    assert woken("lead", "cc @scout-2", LEADS_THREAD) == {"scout", "critic", "scout-2"}


def test_a_persons_top_level_message_wakes_the_lead():
    assert woken(PERSON) == woken(PERSON, "Is @property used?") == {"lead"}


def test_an_agents_top_level_message_wakes_nobody():
    assert woken("scout") == woken("lead") == set()


def test_an_agents_reply_in_anothers_thread_wakes_the_starter():
    assert woken("scout", thread=LEADS_THREAD) == {"lead"}
    assert woken("scout", thread=Thread(agents=["lead", "scout"])) == set()  # A person started this one.


def test_a_reply_by_the_starter_or_a_person_wakes_every_other_agent_in_the_thread():
    assert woken("lead", thread=LEADS_THREAD) == {"scout", "critic"}
    assert woken(PERSON, thread=LEADS_THREAD) == {"lead", "scout", "critic"}


def test_nobody_wakes_themselves_and_a_person_named_lead_is_not_the_lead():
    assert woken("scout", "I am @scout.") == set()
    assert woken(Author(name="lead", kind="person")) == {"lead"}


@pytest.mark.parametrize("text", ["ann@lead.example", "pkg/@scout", "@scouts", "@scout-3", "@scout_x", "@@lead"])
def test_what_only_looks_like_a_mention(text):
    assert mentions(text, HANDLES) == set()
