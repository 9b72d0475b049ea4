"""What can be evaluated. Everything that differs between a map and a swarm that answers questions is here."""

from evals.subjects.maps import Maps
from evals.subjects.questions import FORMS, Questions
from evals.subjects.subject import Subject
from runs.refusal import BadInput


def subject_of(kind: object) -> Subject:
    if kind == "map":
        return Maps()
    if isinstance(kind, str) and kind in FORMS:
        return Questions()
    raise BadInput(f"A suite evaluates a swarm whose “kind” is one of: map, {', '.join(FORMS)}.")
