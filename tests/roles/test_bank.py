import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.models import Lesson, Pattern, Run
from runs.refusal import Refusal
from runs.service.upkeep.deletion import delete_job
from runs.strategies.roles.similarity import ALIKE, likeness, terms_of
from tests.messages_server import Fault
from tests.support.people import api_of, pages_of, restrict
from tests.support.projects import make_project
from tests.support.roles import FILES, LESSON, TASK, asked, play_roles, role_of, roles_spec

SIMILAR = "Which database query caching suits our billing service?"
PARAPHRASE = "What is the best way to avoid repeating slow SQL lookups for billing?"


@pytest.fixture
def first(api, admin, provider, worker, embedding_model):
    make_project(admin, FILES)
    provider.script = play_roles
    return api.run(roles_spec(project="demo"))


@pytest.fixture
def recalls(api, provider):
    def lessons_told(**more):
        provider.requests.clear()
        run = api.run(roles_spec(**{"project": "demo", "task": SIMILAR, "roles": ["explorer"]} | more))
        texts = [lesson["text"] for lesson in run["output"]["lessons"]]
        assert ("Lessons from" in asked(provider, "explorer")[0].first) == bool(texts)
        assert all(text in asked(provider, "explorer")[0].first for text in texts)
        Lesson.objects.filter(study_id=run["id"]).delete()
        return texts

    return lessons_told


def test_only_a_similar_task_of_the_same_project_gets_the_lesson(admin, first, recalls):
    make_project(admin, FILES, name="other")
    assert recalls() == [LESSON]
    assert recalls(task="How should we grow tomatoes in the shade?") == []
    assert recalls(task=TASK, project="other") == []
    assert recalls(task=TASK, project=None) == []
    assert recalls(learn=False) == []


def test_a_paraphrase_gets_the_lesson_if_the_embedding_model_is_at_hand(first, recalls, monkeypatch):
    def absent(texts):
        raise Refusal("no_model", "It could not be downloaded.")

    with monkeypatch.context() as patch:
        patch.setattr("runs.sources.text_vectors.embed", absent)
        assert recalls(task=PARAPHRASE) == []
    assert recalls(task=PARAPHRASE) == [LESSON]


@pytest.mark.parametrize(
    "asking",
    [
        "Give a detailed overview of current trends in {}",
        "Evaluate the advantages and disadvantages of {}",
        "Write a short survey of the state of the art in {}",
        "Analyze the long-term impact and the risks of {}",
    ],
)
def test_a_shared_way_of_asking_makes_no_two_tasks_alike(asking):
    solar, cooking = (terms_of(asking.format(subject)) for subject in ("solar power", "French cooking"))
    assert likeness(solar, cooking) < ALIKE <= likeness(solar, terms_of("Is solar power cheap?"))


def test_shared_words_recall_nothing_if_the_meaning_is_far(api, first, recalls):
    tasks = ["How does the code handle errors in payments?", "How does the code handle translations?"]
    assert likeness(*map(terms_of, tasks)) >= ALIKE
    api.run(roles_spec(project="demo", task=tasks[0]))
    assert recalls(task=tasks[1]) == []
    assert recalls(task="How does the code handle failed payments?") == [LESSON]


def test_lessons_for_absent_roles_crowd_out_no_others(first, recalls):
    [row] = Lesson.objects.values()
    Lesson.objects.bulk_create(Lesson(**row | {"id": None, "role": "critic", "text": text}) for text in "abcde")
    assert recalls() == [LESSON]


def test_what_a_resume_pays_to_learn_is_kept(api, provider, worker):
    provider.script = lambda request: Fault(400) if role_of(request) == "explorer" else play_roles(request)
    run = api.run(roles_spec())
    provider.script = lambda r: (
        {"lessons": [{"role": "all", "text": "New."}]} if role_of(r) == "learning" else play_roles(r)
    )
    api.resume(run)
    assert [lesson.text for lesson in Lesson.objects.all()] == ["New.", LESSON]


def test_a_lesson_can_be_edited_and_switched_off(api, pages, member, first, recalls):
    [lesson] = api.all("/lessons")
    assert api_of(member).http.patch(f"/lessons/{lesson['id']}", json={"enabled": False}).status_code == 403
    pages.post(f"/patterns/lessons/{lesson['id']}/", {"text": "Measure first."})
    assert recalls() == ["Measure first."]
    api.send("PATCH", f"/lessons/{lesson['id']}", {"enabled": False})
    assert recalls() == []


def test_a_lesson_that_was_switched_off_is_not_learnt_again(api, first):
    Lesson.objects.update(enabled=False)
    api.run(roles_spec(project="demo", task=SIMILAR))
    assert [lesson["enabled"] for lesson in api.all("/lessons")] == [False]


def test_rewards_come_of_citations_use_and_rating(api, pages, first):
    def rewards():
        return {row["role"]: row["reward"] for row in api.all("/patterns/roles")}

    assert rewards() == {"explorer": 0.5, "depth_analyst": 0.25, "synthesizer": None}
    api.post(f"/runs/{first['id']}/rating", {"rating": 5})
    assert rewards() == pytest.approx({"explorer": 2 / 3, "depth_analyst": 0.5, "synthesizer": 1})
    assert Lesson.objects.get().enabled
    pages.post(f"/runs/{first['id']}/rating/", {"rating": 1})
    assert not Lesson.objects.get().enabled


@given(st.integers(0, 5), st.integers(0, 5), st.integers(1, 50))
def test_writing_more_of_the_same_earns_nothing(good, bad, times):
    def reward(scale):
        counts = {"citations": good + bad, "citations_passed": good, "claims": good + bad, "claims_used": good}
        return Pattern(outcome="done", **{name: count * scale for name, count in counts.items()}).measured_reward()

    assert reward(times) == pytest.approx(reward(1))


def test_one_success_teaches_nothing_and_failures_are_shown(api, pages, provider, worker):
    provider.script = lambda r: play_roles(r) if role_of(r) == "explorer" else Fault(400, message="Not today")
    api.run(roles_spec())
    assert (asked(provider, "learning"), Pattern.objects.count()) == ([], 3)
    assert pages.get("/patterns/").text.count("Not today") == 2


def test_the_bank_follows_its_jobs_restrictions_and_deletion(admin, member, first):
    assert LESSON in pages_of(member).get("/patterns/").text
    restrict(admin.projects.get())
    assert LESSON not in pages_of(member).get("/patterns/").text
    assert api_of(member).all("/patterns") == []
    delete_job(admin, Run.objects.get(id=first["id"]))
    assert (Pattern.objects.count(), Lesson.objects.count()) == (0, 0)


def test_the_form_launches_and_the_pages_show_the_report(api, pages, first):
    form = {"task": SIMILAR, "project": "demo", "line_up": "roles", "roles": ["explorer", "critic"], "learn": "on"}
    assert "3 roles share the cap" in pages.post("/runs/new/?kind=roles", form).text
    address = pages.post("/runs/new/?kind=roles", form | {"launch": "", "launch_key": "k"}).url
    run = api.wait({"id": address.split("/")[2]})

    page = pages.get(address).text
    for shown in ('href="#claim-1"', "cache.py:1", "Left open", "disputed", "Used, from similar tasks", LESSON):
        assert shown in page
    assert "Summary of the critic" in pages.get(f"/runs/{run['id']}-2/").text
    assert 'value="roles" selected' in pages.get(f"/runs/new/?again={run['id']}").text
