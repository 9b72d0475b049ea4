"""Commands in the tests' own process, which has the SDK loaded already. `installation` runs them as users do."""

import pytest
from typer.testing import CliRunner

from swarmweb.cli import app


@pytest.fixture
def command(admin, monkeypatch):
    monkeypatch.setattr("swarmweb.startup.setup", lambda: None)  # pytest-django has done it.
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
