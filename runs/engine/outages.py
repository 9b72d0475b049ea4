"""Tells a database that is away, which is worth waiting for, from a statement that will never work."""

import sqlite3

from django.db import InterfaceError, OperationalError

PROGRAM_LIMIT_EXCEEDED = "54"
# PostgreSQL ended the transaction of a frozen worker, or is read-only during a failover.
PASSING_STATES = ("25P03", "25006")


def is_outage(error: Exception) -> bool:
    """Both drivers raise OperationalError for either, so their own codes decide."""
    state = getattr(error.__cause__, "sqlstate", None) or ""
    if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
        return False
    if state.startswith(PROGRAM_LIMIT_EXCEEDED):
        return False
    return state in PASSING_STATES or isinstance(error, OperationalError | InterfaceError)
