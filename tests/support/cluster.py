"""A web server and several workers that share a PostgreSQL database and no disk."""

import subprocess

from tests.support.installation import Installation


class Cluster:
    def __init__(self, folder, workers, **environment):
        self.web = Installation(folder / "web", **environment)
        self.hosts = [Installation(folder / f"worker-{number}", **environment) for number in range(workers)]
        self._log = (folder / "log").open("a")

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _start(self):
        self.web.serve("--no-worker", stderr=self._log)
        self.workers = [host.start("worker", stderr=subprocess.PIPE) for host in self.hosts]
        self.api = self.web.api()
        for worker in self.workers:
            while "is ready" not in (line := worker.stderr.readline()):
                assert line, f"A worker did not start; see {self._log.name}"
                print(line, end="", file=self._log, flush=True)
            # A pipe that nobody reads would fill up and block the worker.
            subprocess.Popen(["cat"], stdin=worker.stderr, stdout=self._log)
            worker.stderr.close()

    def __exit__(self, *_):
        for installation in (self.web, *self.hosts):
            installation.close()
        self._log.close()

    def replace_worker(self, number):
        self.hosts[number].kill(self.workers[number])
        self.workers[number] = self.hosts[number].start("worker", stderr=self._log)
