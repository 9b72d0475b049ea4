import pytest

from tests.support.projects import make_project
from tests.support.research import FILES, script, spec


@pytest.fixture
def project(admin):
    return make_project(admin, FILES)


@pytest.fixture
def research(api, provider, worker, project):
    """Runs a research launch to its end against the scripted server."""
    provider.script = script()
    return lambda **fields: api.run(spec(**fields))
