from runs.strategies.planner import run  # noqa: F401 (registers the program)
from runs.strategies.planner.library import seed_agents
from runs.strategies.planner.quote import quote
from runs.strategies.planner.spec import AgentLaunch
from runs.strategies.swarm import Swarm, register

register(
    Swarm(
        kind="agent",
        title="Planner",
        job="Run an agent that splits its work among subagents.",
        spec=AgentLaunch,
        quote=quote,
        seed=seed_agents,
        order=4,
    )
)
