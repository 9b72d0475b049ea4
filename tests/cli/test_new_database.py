import sqlite3
from contextlib import closing

from django.core.management import call_command


def test_the_migrations_describe_the_models(db):
    """A new database is made from the models, and an old one by the migrations. They must agree."""
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_a_database_is_not_upgraded_under_a_live_worker(installation):
    installation.serve()
    api = installation.api()
    api.run({"kind": "map", "dataset": api.upload("text\nHello\n"), "recipe": "triage-rules"})
    with closing(sqlite3.connect(installation.home / "swarmweb.sqlite3")) as database, database:
        database.execute("DELETE FROM django_migrations WHERE app = 'sessions'")

    refused = installation.run("token")
    assert (refused.returncode, "a worker is still using it" in refused.stderr) == (2, True)
