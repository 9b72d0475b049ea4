"""The deployment of docs/deployment.md, in a real nginx."""

import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.api import Api, eventually
from tests.support.browser import chromium_page, find_chromium
from tests.support.maps import map_spec, rate_by_number
from tests.support.postgres import free_port
from tests.support.timing import hold_replies

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=127.0.0.1"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def public_url(installation, tmp_path):
    if not (NGINX and find_chromium()):
        pytest.skip("nginx or Chromium is not installed (Debian: apt-get install nginx-light chromium)")
    port = free_port()
    installation.environment["SWARMWEB_PUBLIC_URL"] = f"https://127.0.0.1:{port}"
    installation.serve()
    openssl = ["openssl", *CERTIFICATE.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(openssl, cwd=tmp_path, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    ours = {"443": f"127.0.0.1:{port}", "/etc/ssl/swarmweb": str(tmp_path), "http://127.0.0.1:8000": installation.url}
    server = re.sub("|".join(ours), lambda match: ours[match[0]], server)
    folders = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {folders} {server} }}"
    )
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            eventually(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.terminate()


def test_pages_and_streams_are_live_through_the_proxy(installation, provider, public_url, tmp_path):
    check = installation.run("manage", "check", "--deploy", "--fail-level", "DEBUG")
    assert check.returncode == 0 and "no issues (0 silenced)" in check.stdout, check.stderr
    assert installation.api().http.get("/runs").headers["location"] == f"{public_url}/api/runs"

    provider.script = rate_by_number
    go_on = hold_replies(provider)
    trusting = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    api = Api(public_url, installation.token, httpx2.HTTPTransport(verify=trusting))
    run = api.post("/runs", map_spec(api, 2))
    tools = api.http.post(
        f"{public_url}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        headers={"Accept": "application/json, text/event-stream"},
    )
    assert "run_start" in tools.text

    with (
        chromium_page(ignore_https_errors=True) as page,
        api.http.stream("GET", f"/runs/{run['id']}/events/stream") as stream,
    ):
        lines = stream.iter_lines()
        assert "event: run_start" in lines  # It arrived while no call could end, so nothing buffered it.
        page.goto(installation.link)
        assert all(cookie["secure"] for cookie in page.context.cookies())
        page.goto(f"{public_url}/runs/{run['id']}/")
        expect(page.locator("#status")).not_to_contain_text("done")
        go_on.set()
        expect(page.locator("#status")).to_contain_text("done")
        assert "event: run_end" in lines

        page.goto(f"{public_url}/admin/runs/caps/")
        page.get_by_label("Day cap").fill("10")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("from 25 to 10")).to_be_visible()
        page.goto(f"{public_url}/api/docs")
        page.locator("main").get_by_role("link", name="Costs", exact=True).click()
        expect(page.get_by_text("/api/costs/export")).to_be_visible()
        assert page.problems == []  # A breach of the content security policy would be one.
