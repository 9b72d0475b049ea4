"""The queue. It only says which runs are worth a look: the database knows what is ready, so losing it loses nothing."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache

from django.conf import settings
from huey import Huey, MemoryHuey, PostgresHuey, RedisHuey, SqliteHuey
from huey.consumer import Worker as HueyWorker
from huey.serializer import JSONSerializer

from runs.engine.transaction import Ready, Transaction, engine_transaction
from runs.engine.worker import Worker

log = logging.getLogger(__name__)
POLL_SECONDS = 0.02
GLANCE_SECONDS = 0.05
RECONNECT_SECONDS = 1


class Queue:
    def __init__(self, huey: Huey) -> None:
        self.huey = huey
        self.worker: Worker | None = None
        self.arrived = threading.Event()
        self._advance = huey.task(name="advance")(self.advance)

    def advance(self, run_ids: list[str], calls_each: int) -> None:
        """The one task. Its runs execute on the worker's event loop, so one Huey thread carries any number of them."""
        assert self.worker
        self.worker.take(run_ids, calls_each)

    def enqueue(self, tasks: list[Ready]) -> None:
        try:
            for task in tasks:
                self._advance(*task)
        except Exception:
            log.exception("The queue is unavailable; the sweep will enqueue these runs again")
        if tasks:
            self.arrived.set()

    def depth(self) -> int | None:
        """None while the queue cannot be reached."""
        try:
            return self.huey.pending_count()
        except Exception:
            return None

    @contextmanager
    def consumed_by(self, worker: Worker) -> Iterator[Worker]:
        arrived, depth = self.arrived, self.depth

        class Poller(HueyWorker):
            def loop(self, now: datetime | None = None) -> None:
                """A full worker only glances at the queue, so that a worker with room gets there first."""
                if worker.load.wait_for_room(GLANCE_SECONDS) or depth():
                    super().loop(now)

            def sleep(self) -> None:
                """What this process enqueued itself need not wait for the next poll."""
                # Huey also sleeps while handling a failure to read the queue, and logs each one.
                arrived.wait(RECONNECT_SECONDS if sys.exception() else POLL_SECONDS)
                arrived.clear()

        self.worker = worker
        consumer = self.huey.create_consumer(workers=1, periodic=False)
        poller = Poller(self.huey, consumer.stop_flag, POLL_SECONDS, POLL_SECONDS, backoff=1)
        # Consumer.start() would take over the process's signals and start a scheduler that has nothing to do.
        thread = consumer._create_process(poller, "huey")
        worker.start()
        thread.start()
        try:
            yield worker
        finally:
            consumer.stop_flag.set()
            arrived.set()
            thread.join()
            worker.stop()
            self.worker = None


@cache
def shared_queue() -> Queue:
    url: str = settings.QUEUE_URL
    options = {"name": "swarmweb", "results": False, "serializer": JSONSerializer()}
    if url.startswith("sqlite:///"):
        return Queue(SqliteHuey(filename=url.removeprefix("sqlite:///"), fsync=False, **options))
    if url.startswith("redis"):
        return Queue(RedisHuey(url=url, **options))
    with engine_transaction():  # Two hosts that create Huey's tables at the same moment would collide.
        return Queue(PostgresHuey(dsn=url, **options))


@contextmanager
def shared_worker() -> Iterator[Worker]:
    """A worker that takes any run from the installation's queue."""
    queue = shared_queue()
    with queue.consumed_by(Worker(queue.enqueue)) as worker:
        yield worker


_own_queues: dict[str, Queue] = {}


@contextmanager
def own_worker() -> Iterator[Worker]:
    """A command's worker, with a queue in memory. Launch with `pinned_to=worker.id` to give it a tree."""
    queue = Queue(MemoryHuey("own", results=False, serializer=JSONSerializer()))
    worker = Worker(queue.enqueue, shared=False)
    _own_queues[worker.id] = queue
    try:
        with queue.consumed_by(worker):
            yield worker
    finally:
        del _own_queues[worker.id]


@contextmanager
def changing_runs() -> Iterator[Transaction]:
    """An engine transaction from outside a worker. What it makes ready is enqueued once it has committed."""
    with engine_transaction() as tx:
        yield tx
        pinned = [(tx.lineage(task.run_ids[0])[-1].pinned_to, task) for task in tx.ready]
    for pinned_to, task in pinned:
        (_own_queues.get(pinned_to) or shared_queue()).enqueue([task])
