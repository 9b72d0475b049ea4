"""A script that plays every role."""

import re

TASK = "How should we cache database queries in the billing service?"
LESSON = "Look at invalidation first."
CITATION = {"path": "cache.py", "start_line": 1, "end_line": 1, "quote": "TIMEOUT = 60"}
FILES = {"cache.py": "TIMEOUT = 60\n"}
CONTRADICTION = {
    "topic": "The timeout",
    "disputed_claims": [1],
    "sides": [{"role": "explorer", "position": "A minute."}, {"role": "verifier", "position": "An hour."}],
    "resolved": False,
    "resolution": "Nobody measured it.",
}


def role_of(request):
    """The role's name, or else "briefing" or "learning"."""
    if named := re.match(r"You are the (.+?) in a team", request.system):
        return named[1].replace(" ", "_")
    return "learning" if "lessons" in request.schema["properties"] else "briefing"


def play_roles(request):
    role = role_of(request)
    if role == "learning":
        return {"lessons": [{"role": "all", "text": LESSON}]}
    if role == "briefing":
        return {"field": "database engineering", "brief": "Mind stale reads."}
    if role == "synthesizer":
        return {"answer": "Cache them [1], not [99].", "used_claims": [], "contradictions": [CONTRADICTION], "gaps": []}
    claims = [{"text": f"Claim {number} of the {role}."} for number in (1, 2)]
    if request.tools:
        claims[0]["citations"], claims[1]["citations"] = [CITATION], [CITATION | {"quote": "TIMEOUT = 3600"}]
    disputes = (
        {"disputes": [{"claim": 1, "why": "It is an hour."}]} if "disputes" in request.schema["properties"] else {}
    )
    return {"summary": f"Summary of the {role}.", "claims": claims, "gaps": [], **disputes}


def roles_spec(**more):
    return {"kind": "roles", "task": TASK, "depth": 2, **more}


def asked(provider, role):
    return [request for request in provider.requests if role_of(request) == role]
