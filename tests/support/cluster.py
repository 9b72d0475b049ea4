"""A web server and several workers that share a PostgreSQL database and no disk."""

import subprocess

from tests.support.installation import Installation


class Cluster:
    def __init__(self, folder, workers, **environment):
        self.web = Installation(folder / "web", **environment)
        self.hosts = [Installation(folder / f"worker-{number}", **environment) for number in range(workers)]
        self._log = (folder / "log").open("a")

    def __enter__(self):
        self.web.serve("--no-worker", stderr=self._log)
        self.workers = [host.start("worker", stderr=subprocess.PIPE) for host in self.hosts]
        self.api = self.web.api()
        for worker in self.workers:
            assert "is ready" in worker.stderr.readline()
            # A pipe that nobody reads would fill up and block the worker.
            subprocess.Popen(["cat"], stdin=worker.stderr, stdout=self._log)
            worker.stderr.close()
        return self

    def __exit__(self, *_):
        for installation in (self.web, *self.hosts):
            installation.close()
        self._log.close()

    def replace_worker(self, number):
        self.hosts[number].kill(self.workers[number])
        self.workers[number] = self.hosts[number].start("worker", stderr=self._log)
