"""Readers that invent files, shift lines, alter quotes, paste files and overrun their length."""

import pytest

from tests.messages_server import Say
from tests.support.research import (
    BRIEFS,
    DELAY,
    FILES,
    RETRY,
    STATUS,
    brief_of,
    claim,
    is_repair,
    report,
    requests_of,
    script,
)

INVENTED = claim("A ghost module handles every retry.", "def haunt(request):", 1, "app/ghost.py")
ALTERED = claim("The delay starts at nine whole seconds.", "RETRY_DELAY_SECONDS = 9", 3)
ELSEWHERE = claim("The cache module sets the delay.", "RETRY_DELAY_SECONDS = 7", 1, "app/cache.py")
UNCITED = {"text": "It also phones home every night.", "citations": []}
HALF_TRUE = {"text": "One true quote and one false one.", "citations": DELAY["citations"] + ALTERED["citations"]}
FALSE = [INVENTED, ALTERED, ELSEWHERE, UNCITED, HALF_TRUE]
SHIFTED = claim(STATUS["text"], STATUS["citations"][0]["quote"], 400)


def lead_saw(provider):
    return "\n".join(str(request.body) for request in requests_of(provider, "briefs", "paragraphs"))


def test_no_false_citation_reaches_the_answer_or_the_lead(research, provider):
    summary = f"{ALTERED['text']} See app/ghost.py:12."
    provider.script = script(lambda request: report(*FALSE, SHIFTED, DELAY, findings=summary))
    output = research()["output"]

    assert [each["citations"] for each in output["claims"]] == [STATUS["citations"], DELAY["citations"]]
    assert {each["text"] for each in output["rejected_claims"]} == {each["text"] for each in FALSE}
    assert all(each["reason"] for each in output["rejected_claims"])
    assert output["files"] == ["app/retry.py"]
    assert {reader["verdict"]["state"] for reader in output["readers"]} == {"breached"}
    assert sum(map(is_repair, provider.requests)) == len(BRIEFS)
    for falsehood in ("ghost", "nine whole", "SECONDS = 9", "phones home"):
        assert falsehood not in lead_saw(provider) + output["answer"]


def test_the_lead_sees_no_file_text_beyond_checked_quotes(research, provider):
    def paste(request):
        pasted = request.messages[2]["content"][0]["content"] if brief_of(request) == BRIEFS[0] else RETRY
        wordy = DELAY | {"text": " ".join(RETRY.split())}
        return report(
            wordy, findings=f"My words. {pasted}", gaps=[f"Why {RETRY}?"], long_report="Stored only. " + RETRY
        )

    provider.script = script(paste)
    research()

    seen = lead_saw(provider)
    assert ("My words." in seen, "RETRY_DELAY_SECONDS = 7" in seen, "Stored only" in seen) == (True, True, False)
    lines = [line.strip() for text in FILES.values() for line in text.splitlines() if line.strip()]
    assert [line for line in lines if line in seen] == ["RETRY_DELAY_SECONDS = 7"]
    assert "lighthouse" not in seen
    assert all(not request.tools for request in requests_of(provider, "briefs", "paragraphs"))


def test_the_lead_cannot_cite_what_did_not_pass(research, provider):
    paragraphs = [
        {"text": "It waits `delays[0]` [9], see app/ghost.py:4 and retry.py:3, not app/retry.py:11.", "claims": [1]},
        {"text": "It rests on a claim that does not exist.", "claims": [1, 2]},
        {"text": "It rests on nothing.", "claims": []},
    ]
    provider.script = script(paragraphs=lambda request: {"paragraphs": paragraphs})
    output = research()["output"]
    assert output["answer"] == "It waits `delays[0]`, see […] and retry.py:3, not […]. [1]"
    assert [each["text"] for each in output["rejected_claims"]] == [each["text"] for each in paragraphs[1:]]


def test_an_overrun_is_cut_to_the_briefs_own_bound(research, provider):
    provider.script = script(lambda request: report(DELAY, findings="waffle " * 700))
    briefs = [{"question": BRIEFS[0], "contract": {"max_words": 60}}, BRIEFS[1]]
    output = research(briefs=briefs)["output"]

    shown = requests_of(provider, "paragraphs")[0].first.split("# Brief")[1:]
    assert [text.count("waffle") for text in shown] == [53, 393]
    assert "707 words, and 60 are allowed" in output["readers"][0]["verdict"]["breach"]
    assert output["claims"][0]["text"] == DELAY["text"]


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (report(DELAY, STATUS, findings=" "), "“Findings” is empty"),
        (report(DELAY, STATUS, findings="waffle " * 500), "400 are allowed"),
        (report(DELAY), "1 of the 2 citations"),
        (report(DELAY, STATUS, INVENTED), "app/ghost.py is not in the project"),
        (Say(report(DELAY), stop_reason="max_tokens"), "cut off"),
    ],
)
def test_a_breach_gets_one_repair_turn(research, provider, first, told):
    provider.script = script(lambda request: report(DELAY, STATUS) if is_repair(request) else first)
    output = research(briefs=BRIEFS[:1], contract={"min_citations": 2})["output"]

    assert told in requests_of(provider, "reader")[-1].last
    assert (output["readers"][0]["verdict"]["state"], len(output["claims"])) == ("repaired", 2)
    assert len(output["rejected_claims"]) == ("ghost" in told)


def test_the_judge_keeps_unchecked_apart_from_unsupported(research, provider):
    beside_the_point = claim("Retries are logged.", "response = request.send()", 8)
    verdicts = [{"claim": 1, "verdict": "supported"}, {"claim": 3, "verdict": "unsupported"}]
    readers = lambda request: report(DELAY, STATUS, beside_the_point)  # noqa: E731
    provider.script = script(readers, verdicts=lambda request: {"verdicts": verdicts})
    output = research(briefs=BRIEFS[:1], judge=True)["output"]
    assert [each["support"] for each in output["claims"]] == ["supported", "unchecked"]
    assert "does not support" in output["rejected_claims"][0]["reason"]
    assert "logged" not in lead_saw(provider)

    provider.script = script(readers, verdicts=lambda request: "No idea.")
    output = research(briefs=BRIEFS[:1], judge=True)["output"]
    assert ([each["support"] for each in output["claims"]], output["rejected_claims"]) == (["unchecked"] * 3, [])
