import gc
import signal

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from runs.engine import calls
from runs.models.access import set_role
from runs.tasks import shared_queue, shared_worker
from swarmweb.accounts.models import ApiToken
from swarmweb.accounts.people import first_admin
from tests.messages_server import MessagesServer
from tests.support.api import Api

pytest_plugins = [
    "tests.support.browser",
    "tests.support.commands",
    "tests.support.database",
    "tests.support.installation",
    "tests.support.crashes",
    "tests.support.postgres",
    "tests.support.redis",
    "tests.support.projects",
    "tests.support.timing",
]

# A shell's background job ignores SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Some health checks go by the clock, and would fail on a busy machine.
hypothesis_settings.register_profile(
    "quick", derandomize=True, max_examples=80, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="A test that cannot run here fails.")


def pytest_collection_finish():
    """As at the product's start-up: what has been imported lives on, so collections need not walk it."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome = "failed"
    return report


@pytest.fixture
def admin(transactional_db):
    return first_admin()


@pytest.fixture
def member(admin):
    return User.objects.create_user("member")


@pytest.fixture
def viewer(admin):
    user = User.objects.create_user("viewer")
    set_role(user, "viewer")
    return user


@pytest.fixture
def api(admin):
    """The API, through Django's test client, as the admin."""
    return Api.in_process(ApiToken.issue(admin))


@pytest.fixture
def pages(admin):
    client = Client()
    client.force_login(admin)
    return client


@pytest.fixture
def provider(monkeypatch):
    """The scripted Messages server, set as this process's provider. A request that it had to reject fails the test."""
    monkeypatch.setattr(calls, "FIRST_BACKOFF", 0.01)
    with MessagesServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.rejected == []


@pytest.fixture
def worker(request, admin):
    """A real worker and Huey consumer, on threads of this process."""
    if "provider" in request.fixturenames:
        request.getfixturevalue("provider")
    shared_queue().huey.flush()
    with shared_worker() as running:
        yield running
