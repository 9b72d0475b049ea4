from runs.strategies.research import reader, run  # noqa: F401 (registers the programs)
from runs.strategies.research.plan import ResearchSpec
from runs.strategies.research.quote import quote
from runs.strategies.swarm import Swarm, register

register(
    Swarm(
        kind="research",
        title="Research",
        job="Answer a question about a codebase, with every citation checked.",
        spec=ResearchSpec,
        quote=quote,
        order=2,
    )
)
