"""A test database can be emptied, by our own statement or by a tool, and then works on."""

import contextlib

import pytest

from tests.frameworks.resetting import (
    KINDS,
    RESET,
    drain,
    empty_every_table,
    enqueue,
    inbox_of,
    reset,
    truncations,
)
from tests.stored.shop import kind_of, postrider, sql
from tools.harness.sql import connect, query

pytestmark = pytest.mark.adapters

LATER = "--not-before=2999-01-01T00:00:00Z"


@pytest.fixture(params=KINDS)
def url(request, named_database):
    url = named_database(request.param, "shop_test_")
    postrider(url, "migrate")
    reset(url)
    return url


def counts(url):
    tables = ("messages", "parked", "inbox_waiting")
    return [sql(url, f"SELECT count(*) FROM postrider.{table}")[0][0] for table in tables]


def run_a_test(url):
    """It leaves a delivered, a parked and a pending message behind, and one in the inbox."""
    assert counts(url) == [0, 0, 0]
    enqueue(url)
    enqueue(url, LATER)
    drain(url, inbox_of(url))
    enqueue(url)
    assert counts(url) == [3, 1, 1]


def test_a_reset_leaves_nothing_for_the_next_test(url):
    for _ in range(2):
        run_a_test(url)
        reset(url)
    assert counts(url) == [0, 0, 0]


def test_a_reset_mends_what_a_tool_has_emptied(url):
    for _ in range(2):
        run_a_test(url)
        empty_every_table(url)
        reset(url)
    postrider(url, "migrate", "--check")


@pytest.mark.parametrize("url", ["postgres"], indirect=True)
@pytest.mark.parametrize("way", ["at once", "forwards", "backwards"])
def test_on_postgresql_a_tool_needs_no_further_reset(url, way):
    for role in "origin", "replica":
        run_a_test(url)
        for statement in truncations(url, way):
            query(url, f"SET session_replication_role = {role}; {statement}")
    run_a_test(url)


@pytest.mark.parametrize("url", ["postgres"], indirect=True)
def test_numbers_that_a_relay_has_passed_are_not_used_again(url):
    for _ in range(2):
        id = enqueue(url)
        assert id in drain(url)
        query(url, "TRUNCATE postrider.messages RESTART IDENTITY")


def test_a_reset_is_part_of_the_callers_transaction(url):
    run_a_test(url)
    with contextlib.closing(connect(url)) as db:
        for statement in "BEGIN", RESET[kind_of(url)], "ROLLBACK":
            db.execute(statement)
    assert counts(url) == [3, 1, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_reset_may_come_after_a_relay_has_started(named_database, kind):
    url = named_database(kind, "testdb2_")
    postrider(url, "migrate")
    drain(url)
    reset(url)
    enqueue(url)
    reset(url)
    assert counts(url) == [0, 0, 0]


def test_a_running_relay_goes_on_and_a_failing_message_no_longer_holds_its_key(url, webhook, start):
    doomed = set()
    webhook.script = lambda request: 500 if request.id in doomed else 200
    relay = start("postrider", "relay", "--db", url, "--to", webhook.url)

    def wait_for_request(id):
        relay.wait_for(lambda: any(one.id == id for one in webhook.requests), f"message {id}")

    for number in range(3):
        id = f"00000000-0000-7000-8000-00000000000{number}"
        doomed.add(id)
        wait_for_request(enqueue(url, f"--id={id}"))
        reset(url)
        wait_for_request(enqueue(url))
