"""Evaluations and sequential passes are swarms like any other: quoted, capped, durable and with lineage."""

from evals.specs import EvalSpec, GoldenSpec
from evals.store.evaluations import open_evaluations, reopen_evaluations
from evals.store.goldens import open_golden_of_pass
from evals.strategy import run  # noqa: F401 (registers the programs)
from evals.strategy.quote import quote_evaluation, quote_golden
from runs.strategies.swarm import Swarm, register


def register_swarms() -> None:
    register(
        Swarm(
            "eval",
            "Evaluation",
            "Score a swarm against a suite's golden.",
            EvalSpec,
            quote_evaluation,
            on_launch=open_evaluations,
            on_resume=reopen_evaluations,
        )
    )
    register(
        Swarm(
            "golden",
            "Sequential pass",
            "Label a suite with one careful worker.",
            GoldenSpec,
            quote_golden,
            on_launch=open_golden_of_pass,
        )
    )
