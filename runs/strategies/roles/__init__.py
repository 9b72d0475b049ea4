from runs import hooks
from runs.strategies.roles import role_run, run  # noqa: F401 (registers the programs)
from runs.strategies.roles.lineup import seed_roles
from runs.strategies.roles.quote import quote
from runs.strategies.roles.spec import RolesLaunch
from runs.strategies.swarm import Swarm, register

hooks.BEFORE_DELETING_JOB.append("runs.strategies.roles.bank.forget_job")
register(
    Swarm(
        kind="roles",
        title="Role swarm",
        job="Study one task from several sides, and get one report.",
        spec=RolesLaunch,
        quote=quote,
        seed=seed_roles,
        order=3,
    )
)
