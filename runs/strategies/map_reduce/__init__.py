from runs.strategies.map_reduce import run  # noqa: F401 (registers the programs)
from runs.strategies.map_reduce.plan import MapSpec
from runs.strategies.map_reduce.quote import quote
from runs.strategies.map_reduce.shipped import seed_recipes
from runs.strategies.swarm import Swarm, register

register(
    Swarm(
        kind="map",
        title="Map-reduce",
        job="Triage, label or rank a list of items, one worker for each.",
        spec=MapSpec,
        quote=quote,
        seed=seed_recipes,
        order=1,
    )
)
