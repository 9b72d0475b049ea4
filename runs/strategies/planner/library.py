"""The saved agents and skills, and the rules between them."""

from pathlib import Path

from runs.agents.skills import Skill, read_skill
from runs.models import SavedAgent, SavedSkill
from runs.refusal import BadInput, parse
from runs.sources.documents import decode_text
from runs.sources.spec_files import read_spec_file
from runs.strategies.planner.spec import AgentSpec

SHIPPED = Path(__file__).parent / "agents"
MAX_SKILL_FILE_BYTES = 100_000  # Well past what a skill may hold, so a longer file is still refused.


def find_agent(name: str) -> AgentSpec:
    if (saved := SavedAgent.objects.filter(name=name).first()) is None:
        known = ", ".join(SavedAgent.objects.values_list("name", flat=True)[:20]) or "none"
        raise BadInput(f"There is no agent “{name}”. Saved agents: {known}.")
    return parse(AgentSpec, saved.body)


def find_skills(spec: AgentSpec) -> list[Skill]:
    names = [skill for skill in spec.skills if isinstance(skill, str)]
    saved = dict(SavedSkill.objects.filter(name__in=names).values_list("name", "text"))
    if missing := [name for name in names if name not in saved]:
        raise BadInput(f"There is no skill “{missing[0]}”. Save it first.")
    return [read_skill(saved[skill]) if isinstance(skill, str) else skill for skill in spec.skills]


def check_agent(name: str, spec: AgentSpec) -> None:
    """Raises a Refusal unless this spec would work under this name, beside those that are saved."""
    spec.require_read_only()
    find_skills(spec)
    for child in spec.allowed:
        if not (spec if child == name else find_agent(child)).takes_a_prompt:
            raise BadInput(f"“{child}” cannot be a subagent: its input must be an object with one text, “prompt”.")
    if not spec.takes_a_prompt and (callers := callers_of(name)):
        raise BadInput(f"“{name}” is a subagent of “{callers[0]}”, so its input must stay one text, “prompt”.")


def callers_of(name: str) -> list[str]:
    others = SavedAgent.objects.exclude(name=name)
    return [other.name for other in others if name in (other.body.get("subagents") or {}).get("allowed", ())]


def users_of_skill(name: str) -> list[str]:
    return [agent.name for agent in SavedAgent.objects.all() if name in agent.body.get("skills", ())]


def read_agent_file(path: Path) -> AgentSpec:
    """In a file, a skill may also be the path of a SKILL.md, relative to that file."""
    body = read_spec_file(path)
    if isinstance(body, dict) and isinstance(skills := body.get("skills"), list):
        body["skills"] = [
            read_skill_file(path.parent / skill)[0] if str(skill).lower().endswith(".md") else skill for skill in skills
        ]
    return parse(AgentSpec, body)


def read_skill_file(path: Path) -> tuple[Skill, str]:
    try:
        with path.open("rb") as file:
            text = decode_text(path.name, file.read(MAX_SKILL_FILE_BYTES))
        return read_skill(text), text
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except BadInput as refusal:
        raise BadInput(f"{path}: {refusal.detail}") from None


def seed_agents() -> None:
    for path in sorted(SHIPPED.glob("*.toml")):
        SavedAgent.objects.get_or_create(name=path.stem, defaults={"body": read_spec_file(path)})
