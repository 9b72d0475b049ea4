"""A real llama.cpp server. Its model is too weak to be right, which makes it a good source of bad replies."""

import contextlib
import shutil
import subprocess
from pathlib import Path

import httpx2
import pytest
from filelock import FileLock

from runs.models import ModelAlias, ModelPrice
from tests.support.api import eventually
from tests.support.postgres import free_port

CONTEXT = 4096
TEMPLATE = Path(__file__).with_name("tools.jinja")


@pytest.fixture(scope="session")
def llama_url(request, tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on the PATH (conda-forge: llama.cpp)")
    from tests.llama.model import build_gguf

    model = request.config.cache.mkdir("llama") / "smollm2.gguf"
    with FileLock(model.with_suffix(".lock")):
        if not model.exists():
            build_gguf(model)
    port, log = free_port(), tmp_path_factory.mktemp("llama") / "log"
    # One thread, because spinning threads crawl on a busy machine.
    options = f"--port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1 --temp 0 --jinja --offline".split()
    command = ["llama-server", "--model", model, "--chat-template-file", TEMPLATE, *options]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:

        def is_ready():
            assert server.poll() is None, log.read_text()
            with contextlib.suppress(httpx2.TransportError):
                return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

        try:
            eventually(is_ready)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture
def llama(llama_url, admin, monkeypatch):
    """Set up as docs/llama-cpp.md says. Ask for it before `worker`."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", llama_url)
    ModelPrice.objects.create(model_id="smollm2", input=0, output=0, context_window=CONTEXT)
    ModelAlias.objects.update(model_id="smollm2")
