"""What is kept of a launch beside its runs, so that visibility and costs follow it."""

from runs.models import Caps, Dataset, DatasetOrigin, Job, JobSource, Run
from runs.models.people import source_key
from runs.refusal import BadInput
from runs.strategies.swarm import Proposal


def record_job(root: Run, proposal: Proposal) -> None:
    assert root.owner
    runs = [read.root_run_id for read in proposal.reads if isinstance(read, Run)]
    sources = [read for read in proposal.reads if not isinstance(read, Run)]
    projects = [str(source) for source in sources if source._meta.model_name == "project"]
    job = Job.objects.create(
        id=root.id,
        owner=root.owner,
        kind=root.kind,
        project=next(iter(projects), ""),
        recipe=proposal.recipe,
        model_ids=sorted(proposal.models),
        expected=proposal.expected,
        launched_at=root.created_at,
    )
    inherited = JobSource.objects.filter(job_id__in=runs).values_list("source", flat=True)
    origins = DatasetOrigin.objects.filter(dataset__in=[source for source in sources if isinstance(source, Dataset)])
    keys = {*map(source_key, sources), *inherited, *origins.values_list("source", flat=True)}
    JobSource.objects.bulk_create(JobSource(job=job, source=key) for key in keys)


def require_resumable(root: Run) -> None:
    """What was allowed at launch may not be now."""
    if job := Job.objects.filter(id=root.id).first():
        if job.trimmed_at:
            raise BadInput("This run's prompts and replies have been dropped, so it cannot be resumed. Run it again.")
        caps = Caps.current()
        caps.require_allowed(job.model_ids)
        if job.expected:
            caps.require_spending()
