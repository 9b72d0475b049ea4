"""What a launch freezes, and how a cap is cut into shares."""

from typing import Literal

from pydantic import BaseModel

from runs.llm.prices import Model
from runs.models.role import Stage, role_title

Source = Literal["project", "web", "memory"]


class Role(BaseModel):
    name: str
    brief: str
    stage: str
    share: int
    model: Model
    max_turns: int
    tailored: bool
    source: Source
    least: int = 0  # The least money with which it can do its work at all.

    @property
    def title(self) -> str:
        return role_title(self.name)


class Study(BaseModel):
    """One task and its line-up."""

    task: str
    roles: list[Role]
    why: str

    def at(self, stage: Stage) -> list[Role]:
        return [role for role in self.roles if role.stage == stage]

    @property
    def writer(self) -> Role | None:
        return next(iter(self.at(Stage.SYNTHESIS)), None)

    def shares(self, budget: int) -> dict[str, int]:
        """The synthesizer keeps its share, or what its call needs if that is more. The others divide the rest."""
        workers = [role for role in self.roles if role is not self.writer]
        weight = sum(role.share for role in workers)
        kept = {}
        if writer := self.writer:
            kept[writer.name] = min(max(budget * writer.share // (weight + writer.share), writer.least), budget)
        rest = budget - sum(kept.values())
        return {role.name: rest * role.share // weight for role in workers} | kept

    @property
    def least(self) -> int:
        """The least budget whose shares let every role work."""
        workers = [role for role in self.roles if role is not self.writer]
        weight = sum(role.share for role in workers)
        rest = max(-(-role.least * weight // role.share) for role in workers)
        if writer := self.writer:
            return rest + max(-(-rest * writer.share // weight), writer.least)
        return rest


class RolesPlan(BaseModel):
    studies: list[Study]
    project_id: str = ""
    snapshot_id: str = ""  # Set when a parent has already taken the snapshot.
    roles_at_once: int
    tasks_at_once: int
    teacher: Model | None  # Distils the lessons. Without one, none are recalled either.


class Posting(BaseModel):
    """The spec of one role's run."""

    role: Role
    opening: str
    snapshot_id: str
    lessons: list[dict[str, str | int]] = []
