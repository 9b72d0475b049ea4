import pytest

from tests.support.channels import FILES
from tests.support.projects import make_project


@pytest.fixture
def project(admin):
    return make_project(admin, FILES)
