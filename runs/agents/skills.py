"""Skills: named instructions that an agent loads when it needs them."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from runs.agents.tools import MAX_RESULT_BYTES, Tool, reading_tool
from runs.llm.prompt import prompt_text
from runs.refusal import BadInput, parse

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)\Z", re.DOTALL | re.MULTILINE)
LIMITS = {"front matter": 4000, "text": MAX_RESULT_BYTES}
DESCRIPTION = prompt_text(__file__, "skill_tool")


class Skill(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: str = Field(min_length=1, max_length=1024, pattern=r"^[^\x00]*$")
    instructions: str = Field(min_length=1, max_length=MAX_RESULT_BYTES, pattern=r"^[^\x00]*$")


class SkillName(BaseModel):
    name: str


def read_skill(text: str) -> Skill:
    """Reads a SKILL.md file. Front matter other than the name and the description is ignored."""
    import yaml

    parts = FRONT_MATTER.match(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if parts is None:
        raise BadInput("A skill begins with its name and description, as YAML between two lines of “---”.")
    for part, (name, most) in zip(parts.groups(), LIMITS.items(), strict=True):
        if len(part.encode()) > most:
            raise BadInput(f"The skill's {name} is longer than {most:,} bytes.")
    try:
        front = yaml.load(parts[1], yaml.BaseLoader)  # This loader makes only strings, lists and dicts.
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        hint = " Put a value that has a colon in quotes." if "mapping values are not allowed" in cause else ""
        raise BadInput(f"The skill's front matter is not valid YAML.{hint} The parser says: {cause}") from None
    named = {key: front[key] for key in ("name", "description") if isinstance(front, dict) and key in front}
    return parse(Skill, named | {"instructions": parts[2]})


def skill_tool(skills: Sequence[Skill]) -> Tool:
    by_name = {skill.name: skill for skill in skills}

    def load(asked: SkillName) -> str:
        if asked.name not in by_name:
            raise BadInput(f"There is no such skill. Yours are: {', '.join(by_name)}.")
        return by_name[asked.name].instructions

    listing = "\n".join(f"- {skill.name}: {skill.description}" for skill in skills)
    return reading_tool("load_skill", f"{DESCRIPTION}\n{listing}", SkillName, load)
