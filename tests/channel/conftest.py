import pytest

from tests.support.channels import FILES
from tests.support.projects import make_project


@pytest.fixture
def project(admin):
    return make_project(admin, FILES)


@pytest.fixture(autouse=True)
def patient_lead(monkeypatch):
    """On a busy machine a worker may take longer to end its turn, and a refused `chat_done` would add a turn."""
    monkeypatch.setattr("runs.strategies.channel.tools.SIGN_OFF_SECONDS", 50)
