import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

import swarmweb.settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:secret@localhost/swarm"),
        ("QUEUE_URL", "localhost:6379"),
        ("LEASE_SECONDS", "0"),
        ("CALL_TIMEOUT_SECONDS", "10m"),
        ("RETENTION_DAYS", "-1"),
        ("OTLP_CONTENT", "ture"),
        ("LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"SWARMWEB_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=f"SWARMWEB_{name}") as refusal:
        runpy.run_path(swarmweb.settings.__file__)
    assert "secret" not in str(refusal.value)


def test_a_build_does_not_take_a_wrong_setting_for_a_regression(installation):
    installation.environment["SWARMWEB_DATABASE_URL"] = "localhost"
    refused = installation.run("eval", "suite.toml")
    assert (refused.returncode, "SWARMWEB_DATABASE_URL must begin" in refused.stderr) == (2, True)
