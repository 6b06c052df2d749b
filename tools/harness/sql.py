"""Connections to either kind of database. Needs psycopg."""

import contextlib
import sqlite3
from collections.abc import Sequence
from typing import Any

import psycopg

Connection = psycopg.Connection[Any] | sqlite3.Connection


def connect(url: str) -> Connection:
    """An autocommit connection to a `postgresql://` or `sqlite:` URL."""
    if url.startswith("sqlite:"):
        return sqlite3.connect(url.removeprefix("sqlite:"), timeout=60, isolation_level=None)
    # Named statements do not survive a pooler.
    return psycopg.connect(url, autocommit=True, prepare_threshold=None)


def query(url: str, statement: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
    """Runs one statement on a connection of its own, and returns its rows, if it has any."""
    with contextlib.closing(connect(url)) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []
