"""What `migrate --print` gives can be run by a client or by another tool, and more than once."""

import contextlib
import re
import uuid

import psycopg
import pytest

from tests.stored.shop import (
    check_delivers,
    definitions,
    kind_of,
    only_on,
    postrider,
    script_for,
    sql,
    statements_in,
    tables_of,
)
from tools.harness.sql import connect, query
from tools.harness.stored import run_file

PARKED = "SELECT destination, seq, state FROM postrider.parked ORDER BY 1, 2"


@pytest.fixture
def script(database_url, tmp_path):
    path = tmp_path / "postrider.sql"
    path.write_text(script_for(database_url))
    return path


def run_on(db, url, script):
    for statement in [script] if kind_of(url) == "postgresql" else statements_in(script):
        db.execute(statement)


def test_a_client_runs_it_twice(database_url, script, new_definitions):
    for _ in range(2):
        run_file(database_url, script)
        assert definitions(database_url) == new_definitions(database_url)
        check_delivers(database_url)


@pytest.mark.parametrize("start_at", [0, 1])
def test_it_upgrades_and_a_second_run_changes_nothing(released, new_definitions, start_at):
    parked = sql(released, PARKED)
    script = script_for(released, f"--from={start_at}")
    with contextlib.closing(connect(released)) as db:
        if kind_of(released) == "sqlite":
            db.execute("PRAGMA foreign_keys = ON")
        run_on(db, released, script)
        postrider(released, "destination", "remove", "paused", "--force")
        check_delivers(released)
        destinations = postrider(released, "destination", "list")
        run_on(db, released, script)
    assert postrider(released, "destination", "list") == destinations
    assert sql(released, PARKED) == parked
    assert definitions(released) == new_definitions(released)


def test_one_that_starts_too_late_records_nothing(released):
    with (
        contextlib.closing(connect(released)) as db,
        pytest.raises(Exception, match=r"from|routines"),
    ):
        run_on(db, released, script_for(released, "--from=2"))
    assert sql(released, "SELECT version FROM postrider.migrations") == [(1,)]


@only_on("postgres", "sqlite")
def test_it_is_undone_with_the_callers_transaction(released):
    before = definitions(released)
    with contextlib.closing(connect(released)) as db:
        db.execute("BEGIN")
        run_on(db, released, script_for(released))
        db.execute("ROLLBACK")
    assert definitions(released) == before


@only_on("postgres")
def test_it_leaks_no_setting_and_has_no_parameter(released):
    settings = "SELECT name, setting, current_user FROM pg_settings WHERE name NOT LIKE 'plpgsql%'"
    with contextlib.closing(connect(released)) as db:
        db.execute("BEGIN; SET search_path = shop, public; SET LOCAL lock_timeout = '50s'")
        before = db.execute(settings).fetchall()
        # With parameters, a driver takes one statement only, and looks for marks in it.
        psycopg.Cursor(db).execute(script := script_for(released), (), prepare=True)
        assert db.execute(settings).fetchall() == before
    assert not re.search(r"[%?]|(?<![:\w]):\w", script)


@only_on("mysql")
def test_on_mysql_it_leaks_no_setting(released):
    settings = "SELECT @@sql_mode, @@collation_connection, @postrider_step"
    with contextlib.closing(connect(released)) as db:
        db.execute("SET collation_connection = latin1_bin")
        before = db.execute(settings).fetchone()
        run_on(db, released, script_for(released))
        assert db.execute(settings).fetchone() == before


@only_on("mysql")
def test_on_mysql_its_procedures_work_and_keep_their_rights(database_url, script, cleanup):
    url, user = database_url, f"app_{uuid.uuid4().hex[:20]}"
    query(url, f"CREATE USER {user}")
    cleanup.callback(query, url, f"DROP USER {user}")
    run_file(url, script)
    postrider(url, "migrate", f"--grant=consumer={user}")
    run_file(url, script)
    id = postrider(url, "enqueue", "--type=Probe", "{}").strip()
    postrider(url, "relay", f"--to={url}?consumer=billing", "--until-idle")
    [taken] = query(url.replace("root@", f"{user}@"), "CALL postrider_take('billing', 1)")
    assert taken[0] == id


@pytest.mark.parametrize("runner", ["client", "migrate"])
@pytest.mark.parametrize(
    ("verb", "pattern"),
    [
        ("DROP TABLE", "."),
        ("DROP TABLE", "migrations"),
        ("DROP TABLE", "messages"),
        ("DROP TABLE", "inbox|saga|candidates|dropped"),
        ("DELETE FROM", "."),
        ("DELETE FROM", "migrations"),
        ("DELETE FROM", "retention|_log"),
    ],
)
def test_it_mends_what_a_reset_left(database_url, script, new_definitions, runner, verb, pattern):
    run_file(database_url, script)
    check_delivers(database_url)
    on_postgres = kind_of(database_url) == "postgresql"
    with contextlib.closing(connect(database_url)) as db:
        if kind_of(database_url) == "mysql":
            db.execute("SET foreign_key_checks = 0")
        for table in filter(re.compile(pattern).search, tables_of(database_url)):
            db.execute(f"{verb} {table} {'CASCADE' * (on_postgres and verb == 'DROP TABLE')}")
    run_file(database_url, script) if runner == "client" else postrider(database_url, "migrate")
    assert definitions(database_url) == new_definitions(database_url)
    check_delivers(database_url)
