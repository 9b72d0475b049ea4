"""A worker process to SIGKILL, and another worker that takes over."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.utils import timezone

from runs.models import Batch, Run
from runs.tasks import shared_queue, shared_worker
from tests.support.api import Api
from tests.support.cluster import Cluster
from tests.support.database import database_url

on_both_databases = pytest.mark.parametrize("doomed", ["the suite's database", "PostgreSQL"], indirect=True)


@dataclass
class Doomed:
    api: Api
    kill: Callable[[], None]


@pytest.fixture
def doomed(request, api, provider, installation, tmp_path):
    if getattr(request, "param", "") == "PostgreSQL":
        store = {"SWARMWEB_DATABASE_URL": request.getfixturevalue("postgres").new_database()}
        with Cluster(tmp_path, 1, SWARMWEB_LEASE_SECONDS="4", **store, **provider.environment) as cluster:
            yield Doomed(cluster.api, lambda: cluster.replace_worker(0))
        return

    def kill():
        installation.kill(process)
        # Its leases end now. The engine's own tests wait for that to happen.
        Run.objects.exclude(lease="").update(lease_expires=timezone.now())
        Batch.objects.update(taken_until=timezone.now())
        successor.enter_context(shared_worker())

    shared_queue().huey.flush()
    installation.environment |= {"SWARMWEB_DATABASE_URL": database_url(), "SWARMWEB_QUEUE_URL": settings.QUEUE_URL}
    process = installation.start("worker")
    with ExitStack() as successor:
        yield Doomed(api, kill)
