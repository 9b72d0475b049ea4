"""Agents for tests, and a script that plays the shipped planner and researcher."""

from tests.messages_server import Say

PROMPT = {"type": "object", "required": ["prompt"], "properties": {"prompt": {"type": "string"}}}
TEXT = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
PLANNER = {"kind": "agent", "agent": "planner", "input": {"question": "Why is the sky blue?"}}
POINTS = {"points": ["One.", "Two.", "Three."]}
SYNTHESIS = {"synthesis": "Air **scatters** blue light.", "sub_questions": ["Half 1?", "Half 2?"]}


def tasks(agent, *prompts):
    return Say(tools=[("task", {"agent": agent, "prompt": prompt}) for prompt in prompts])


def play_planner(request):
    if "points" in request.schema["properties"]:
        return POINTS
    delegates = request.turn == 1 and "task" in request.tools
    return tasks("researcher", *SYNTHESIS["sub_questions"]) if delegates else SYNTHESIS


def agent_spec(name, allowed=None, depth=1, fan_out=2, **more):
    """Its system prompt is its name, so that a script can tell who is asking."""
    subagents = {"subagents": {"allowed": allowed, "depth": depth, "fan_out": fan_out}} if allowed else {}
    return {"system_prompt": name, "input_schema": PROMPT, "output_schema": TEXT, **subagents, **more}


def save_agent(api, name, *args, **options):
    return api.send("PUT", f"/agents/{name}", agent_spec(name, *args, **options))


def launch_of(agent, **more):
    return {"kind": "agent", "agent": agent, "input": {"prompt": "Go."}, **more}


def events_of(api, run):
    return api.all(f"/runs/{run['id']}/events")
