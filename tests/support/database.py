"""The test database, and how it is made clean again."""

import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection


def database_url():
    """For another process that is to share it."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(settings.DATABASE_URL)._replace(path=f"/{name}").geturl()


@pytest.fixture(scope="session")
def clean_copy(django_db_setup):
    with closing(sqlite3.connect(":memory:")) as copy:
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
            database.backup(copy)
        yield copy


@pytest.fixture
def transactional_db(request, django_db_blocker):
    """In place of pytest-django's. On SQLite, putting a copy back is far quicker than flushing and seeding again."""
    if connection.vendor != "sqlite":
        yield request.getfixturevalue("_django_db_helper")
        return
    copy = request.getfixturevalue("clean_copy")
    with django_db_blocker.unblock():
        yield
        connection.close()
        connection.ensure_connection()
        copy.backup(connection.connection)
