"""What each role is told: the task, the lessons meant for it, and what the others have found."""

from dataclasses import dataclass
from typing import Any

from runs.engine.children import Child
from runs.llm.prompt import fingerprint, prompt_text
from runs.models.fields import to_json
from runs.models.role import Stage
from runs.strategies.roles import agents
from runs.strategies.roles.dossier import Dossier
from runs.strategies.roles.plan import Posting, Role

LESSONS = prompt_text(__file__, "lessons")
MAX_DOSSIER_BYTES = 64_000
MIN_DOSSIER_BYTES = 2000


@dataclass(frozen=True)
class Postings:
    task: str
    snapshot_id: str
    lessons: list[dict[str, Any]]
    shares: dict[str, int]

    def child(self, role: Role, dossier: Dossier) -> Child:
        share = self.shares[role.name]
        opening = self._opening(role, dossier, share)
        cap: int | None = share
        if role.stage == Stage.SYNTHESIS and agents.reporter(role, "").worst(_size(opening)) > share:
            cap = None  # It runs last, so a second try may use what the others left.
        posting = Posting(role=role, opening=opening, snapshot_id=self.snapshot_id, lessons=self.lessons_for(role))
        # If a resume brings new findings, the roles that read them are new runs.
        key = f"{role.name} {fingerprint(opening.encode())}"
        return Child(key, "role", role.title, posting.model_dump(), cap=cap, role=role.name)

    def lessons_for(self, role: Role) -> list[dict[str, Any]]:
        """A project's lessons may quote it, so a role that can reach the web gets none of them."""
        if role.source == "web" and self.snapshot_id:
            return []
        return [lesson for lesson in self.lessons if lesson["role"] in ("", role.name)]

    def _opening(self, role: Role, dossier: Dossier, share: int) -> str:
        opening = f"Task: {self.task}"
        if lessons := self.lessons_for(role):
            opening += "\n\n" + LESSONS.format(lessons="\n".join(f"- {lesson['text']}" for lesson in lessons))
        if role.stage == Stage.RESEARCH:
            return opening
        room = min(MAX_DOSSIER_BYTES, role.model.context_window)
        while True:
            whole = f"{opening}\n\n# The other roles' findings\n\n{dossier.text(room)}"
            if room <= MIN_DOSSIER_BYTES or agents.least_money(role, _size(whole)) <= share:
                return whole
            room = room * 3 // 4


def _size(text: str) -> int:
    return len(to_json([{"role": "user", "content": text}]).encode())
