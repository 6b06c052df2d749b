"""What empties a test database loses nothing where it is run by mistake."""

import contextlib
import sqlite3
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.frameworks.resetting import KINDS, RESET, drain, enqueue, inbox_of, reset, truncations
from tests.stored.shop import kind_of, postrider, sql
from tools.harness.sql import query

pytestmark = pytest.mark.adapters


def assert_refused(url, reason):
    with pytest.raises(Exception, match=f"not a test database: {reason}"):
        reset(url)


@pytest.mark.parametrize("kind", KINDS)
def test_a_database_without_the_name_is_refused_even_while_it_is_new(named_database, kind):
    url = named_database(kind, "latest_testimonials_")
    postrider(url, "migrate")
    assert_refused(url, "its name lacks")
    id = enqueue(url)
    assert_refused(url, "its name lacks")
    assert id in drain(url)


@pytest.mark.parametrize("kind", KINDS)
def test_the_name_is_not_enough_once_it_has_had_a_message(named_database, kind):
    url = named_database(kind, "ab_test_")
    postrider(url, "migrate")
    id = enqueue(url)
    assert_refused(url, "it had messages")
    assert id in drain(url)
    sql(url, "UPDATE postrider.retention SET messages_ms = 0")
    postrider(url, "prune")
    assert sql(url, "SELECT id FROM postrider.messages") == []
    assert_refused(url, "it had messages")


@pytest.mark.parametrize("kind", KINDS)
def test_nor_is_it_for_an_inbox(named_database, kind, sqlite_url):
    url = named_database(kind, "ab_test_")
    for one in url, sqlite_url:
        postrider(one, "migrate")
    enqueue(sqlite_url)
    drain(sqlite_url, inbox_of(url))
    assert_refused(url, "it had messages")
    assert sql(url, "SELECT count(*) FROM postrider.inbox_waiting") == [(1,)]


def test_a_copy_of_a_test_database_is_none(named_database, postgres_server_url):
    original, copy = (named_database("postgres", "ab_test_") for _ in range(2))
    postrider(original, "migrate")
    reset(original)
    source, target = (urlsplit(one).path[1:] for one in (original, copy))
    query(postgres_server_url, f"DROP DATABASE {target}")
    query(postgres_server_url, f"ALTER DATABASE {source} RENAME TO {target}")
    query(postgres_server_url, f"CREATE DATABASE {source}")
    id = enqueue(copy)
    assert_refused(copy, "it had messages")
    with pytest.raises(psycopg.Error, match="is refused"):
        query(copy, "TRUNCATE postrider.messages")
    assert id in drain(copy)


def test_a_copy_of_a_test_file_is_none(named_database):
    original, copy = (named_database("sqlite", "ab_test_") for _ in range(2))
    postrider(original, "migrate")
    reset(original)
    with contextlib.closing(sqlite3.connect(original.removeprefix("sqlite:"))) as db:
        db.execute("VACUUM INTO ?", [copy.removeprefix("sqlite:")])
    enqueue(copy)
    assert_refused(copy, "it had messages")


@pytest.mark.parametrize("way", ["at once", "forwards", "backwards"])
def test_a_tool_that_goes_on_after_each_refusal_loses_no_message(postgres_url, way):
    url = postgres_url
    postrider(url, "migrate")
    enqueue(url)
    drain(url, inbox_of(url), name="inbox")
    drain(url)
    pending = enqueue(url)
    for statement in truncations(url, way):
        with contextlib.suppress(psycopg.Error):
            query(url, statement)
    postrider(url, "migrate")
    assert query(url, "SELECT count(*) FROM postrider.inbox_waiting") == [(1,)]
    assert query(url, "SELECT count(*) FROM postrider.destinations") == [(2,)]
    assert pending in drain(url)


@pytest.mark.parametrize("kind", ["postgres", "mysql"])
def test_an_applications_role_can_neither_mark_nor_empty_it(named_database, kind, cleanup):
    url, role = named_database(kind, "shop_test_"), f"app_{uuid.uuid4().hex[:20]}"
    query(url, f"CREATE USER {role}")
    cleanup.callback(
        query, url, f"DROP OWNED BY {role}; " * (kind == "postgres") + f"DROP USER {role}"
    )
    postrider(url, "migrate", f"--grant=consumer={role}")
    as_role = f"{url}?user={role}" if kind == "postgres" else url.replace("root@", f"{role}@")
    helpers = ["mark_test_database", "start_afresh"] * (kind == "postgres")

    def assert_denied():
        for call in RESET[kind_of(url)], *(f"SELECT postrider.{one}()" for one in helpers):
            with pytest.raises(Exception, match=r"denied|not a test database"):
                query(as_role, call)

    assert_denied()
    reset(url)
    id = enqueue(url)
    assert_denied()
    assert id in drain(url)
