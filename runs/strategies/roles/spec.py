"""A launch of the role swarm."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from runs.strategies.swarm import LaunchSpec

Task = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")]


class RolesLaunch(LaunchSpec):
    """Of `single_agent`, `roles`, `size` and `depth`, the first that is given picks the line-up."""

    kind: Literal["roles"] = "roles"
    task: Task | None = None
    tasks: list[Task] = Field([], max_length=1000, description="Several tasks under one cap.")
    project: str | None = None
    web: bool = False
    single_agent: bool = False
    model: str | None = Field(None, pattern=r"^[^\x00]{1,200}$", description="In place of every role's own.")
    roles: list[str] = Field([], max_length=100)
    size: int | None = Field(None, ge=1)
    depth: int | None = Field(None, ge=1, le=10)
    roles_at_once: int = Field(4, ge=1, le=100)
    tasks_at_once: int = Field(2, ge=1, le=100)
    learn: bool = Field(True, description="Whether to recall lessons and to distil new ones.")

    @model_validator(mode="after")
    def _has_a_task(self) -> Self:
        if not self.every_task:
            raise ValueError("give a “task”, or several “tasks”")
        return self

    @property
    def every_task(self) -> list[str]:
        return [self.task, *self.tasks] if self.task else self.tasks
