"""How deep a task looks. A quote calls no model, so this goes by the task's wording."""

import re
from dataclasses import dataclass

PLAIN = 3
SHORT_WORDS = 12
LONG_WORDS = 40
# Why it counts, by how many points, and the words that show it.
CUES = {
    "asks for a comparison": (
        2,
        r"compar\w+|contrast|versus|vs|trade-?offs?|pros and cons|alternatives?|options|differ\w*|better|best"
        r"|(?:dis)?advantages|drawbacks|strengths|weaknesses",
    ),
    "asks for a judgement": (
        2,
        r"should|ought|evaluat\w+|assess\w*|recommend\w*|advi[cs]e|risks?|strateg\w+|audit|review|feasib\w+|viab\w+"
        r"|weigh|worth|decide|choose|good idea|makes? sense",
    ),
    "asks for causes or analysis": (
        1,
        r"why|caus(?:e|es|ed)|analy[sz]\w+|investigat\w+|examine|implications?|impacts?|effects?|consequences?"
        r"|architecture|design",
    ),
    "looks across time": (
        1,
        r"trends?|history|evol\w+|future|forecast\w*|predict\w*|outlook|roadmap|heading|decades?|long[- ]term",
    ),
    "asks for thoroughness": (
        3,
        r"comprehensive\w*|in[- ]depth|in detail|detailed|thorough\w*|exhaustive\w*|rigorous\w*|deep[- ]dive"
        r"|state[- ]of[- ]the[- ]art|every (?:angle|aspect)|all (?:angles|aspects|sides)",
    ),
    "asks for brevity": (-2, r"brief|briefly|quick|quickly|in short|in a nutshell|one sentence|define|tl;dr"),
}


@dataclass(frozen=True)
class Estimate:
    depth: int
    why: str


def estimate_depth(task: str) -> Estimate:
    points = {why: weight for why, (weight, cue) in CUES.items() if re.search(rf"\b(?:{cue})\b", task, re.IGNORECASE)}
    if (questions := task.count("?") + task.count("？")) > 1:
        points[f"has {questions} questions"] = min(questions - 1, 2)
    if (words := len(task.split())) > LONG_WORDS:
        points["is long"] = 2
    elif words > SHORT_WORDS:
        points["has some detail"] = 1
    depth = min(max(PLAIN + sum(points.values()), 1), 10)
    *others, last = points or ["is short and plain"]
    return Estimate(depth, f"it {', '.join(others)} and {last}" if others else f"it {last}")


def size_for(depth: int) -> int:
    return 3 if depth <= 3 else 5 if depth <= 6 else 7
