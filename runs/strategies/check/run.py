"""One child for each feature and model, one at a time: a fault that pauses the job then names its own feature."""

from runs.engine.children import Child
from runs.engine.context import Context
from runs.engine.outcomes import Outcome
from runs.engine.programs import program
from runs.models import Status
from runs.strategies.check.features import FEATURES
from runs.strategies.check.quote import CheckPlan, Probe


@program("check")
async def check(ctx: Context) -> Outcome:
    plan = CheckPlan.model_validate(ctx.run.spec)
    wanted = [Child(probe.label, "probe", probe.label, probe.model_dump(mode="json")) for probe in plan.probes]
    probes = await ctx.wait(await ctx.spawn(wanted, window=1))
    failed = [probe for probe in probes if probe.status != Status.DONE]
    output = {"passed": len(probes) - len(failed), "failed": [probe.key for probe in failed]}
    if not failed:
        return Outcome(output)
    status = Status.EXHAUSTED if all(probe.status == Status.EXHAUSTED for probe in failed) else Status.FAILED
    return Outcome(output, status, f"{len(failed)} of {len(probes)} did not pass.")


@program("probe")
async def probe(ctx: Context) -> Outcome:
    wanted = Probe.model_validate(ctx.run.spec)
    return Outcome(await FEATURES[wanted.feature].attempt(ctx, wanted.model))
