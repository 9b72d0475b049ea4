from runs.strategies.check import run  # noqa: F401 (registers the programs)
from runs.strategies.check.quote import CheckSpec, quote
from runs.strategies.swarm import Swarm, register

register(
    Swarm(
        kind="check",
        title="Connection check",
        job="Try each feature of the Messages API with a tiny call.",
        spec=CheckSpec,
        quote=quote,
        order=900,
    )
)
