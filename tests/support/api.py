"""One client for the API, whether it is served in this process or by a real server."""

import time
from decimal import Decimal

import httpx2
from django.core.wsgi import get_wsgi_application

ACTIVE = ("queued", "running", "waiting")


def eventually(check, timeout=60):
    """Returns the first true value of `check`. The timeout only keeps a broken test from hanging."""
    start = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - start
        assert waited < timeout, "the condition never came true"
        time.sleep(min(0.02 + waited / 10, 0.1))  # Asking takes time from what is being waited for.
    return value


def nanos(text):
    return int(Decimal(text) * 10**9)


class Api:
    def __init__(self, url, token, transport=None):
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.Client(
            base_url=f"{url}/api", headers=headers, transport=transport, timeout=60, trust_env=False
        )

    @classmethod
    def in_process(cls, token):
        return cls("http://localhost", token, httpx2.WSGITransport(get_wsgi_application()))

    def send(self, method, path, json=None, **options):
        response = self.http.request(method, path, json=json, **options)
        assert response.is_success, response.text
        return response.json()

    def get(self, path, **params):
        return self.send("GET", path, params=params)

    def post(self, path, json=None, **options):
        return self.send("POST", path, json, **options)

    def refusal(self, path, json=None, method="POST", **options):
        response = self.http.request(method, path, json=json, **options)
        assert response.status_code == 422, response.text
        return response.json()

    def all(self, path, **params):
        items = []
        while True:
            page = self.get(path, limit=1000, offset=len(items), **params)
            items += page["items"]
            if len(items) >= page["count"]:
                return items

    def caps(self, **values):
        return self.send("PATCH", "/caps", values)

    def upload(self, data, name="items.csv"):
        return self.post("/datasets", files={"files": (name, data)})["id"]

    def wait(self, run):
        """The run once it is no longer active and holds no money."""

        def at_rest():
            latest = self.get(f"/runs/{run['id']}")
            return latest if latest["status"] not in ACTIVE and latest["held_usd"] == "0" else None

        return eventually(at_rest)

    def run(self, spec):
        return self.wait(self.post("/runs", spec))

    def resume(self, run, **body):
        return self.wait(self.post(f"/runs/{run['id']}/resume", body))

    def spans(self, run, kind="model"):
        return [span for span in self.all(f"/runs/{run['id']}/spans") if span["kind"] == kind]

    def children(self, run):
        return self.all(f"/runs/{run['id']}/children")

    def results(self, run):
        return self.all(f"/runs/{run['id']}/results")
