import pytest

from runs.llm.reply import Reply
from runs.llm.schemas import Schema

TEAMS = Schema({"type": "object", "properties": {"teams": {"type": "array", "items": {"enum": ["billing"]}}}})


def reply(*blocks):
    return Reply(content=list(blocks), usage={"input_tokens": 1, "output_tokens": 1})


@pytest.mark.parametrize("text", ['{"teams": ["Billing"]}', '```json\n{"teams": ["billing"]}\n```'])
def test_enum_case_and_code_fences_need_no_repair(text):
    thinking = {"type": "thinking", "thinking": "Hm."}
    assert TEAMS.read(reply(thinking, {"type": "text", "text": text})) == {"teams": ["billing"]}


def test_a_remote_reference_is_refused_and_never_fetched(provider):
    with pytest.raises(ValueError, match="not a valid JSON schema"):
        Schema({"$ref": f"{provider.url}/schema.json"})
