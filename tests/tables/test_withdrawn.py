"""A row that stops waiting after the relay has read it is neither sent nor marked."""

import contextlib
import json
import threading
from datetime import UTC, datetime

import pytest

from tests.failures.outbox import wait_for_arrival
from tests.tables.takeover import BASICS, THEN, Shop, roles
from tools.harness.sql import connect
from tools.harness.waiting import wait_for

COLUMNS = BASICS + ", entity varchar(9) DEFAULT 'k', status varchar(9) DEFAULT 'PENDING'"
STATUS = 'waiting.status = "PENDING"\ndelivered.status = "SENT"\n'
KEY = 'columns.key = "entity"\n'
QUICK = 'min_backoff = "20ms"\nmax_backoff = "100ms"\nmax_attempts = 100000'


@pytest.fixture(params=["postgres", "mysql", "sqlite", "wal"])
def table_of(request):
    """table_of(columns, lines, to, destination) gives a table from each kind of source in turn."""
    reads_wal = request.param == "wal"
    shop = request.getfixturevalue(f"{'postgres' if reads_wal else request.param}_shop")

    def make(columns, lines, **more):
        return shop.table(columns).configure(lines + 'mode = "wal"' * reads_wal, **more)

    return make


def statuses(table):
    return [status for (status,) in table.sql("SELECT status FROM TABLE_NAME ORDER BY id")]


def parked(table):
    return table.shop.sql(
        f"SELECT 1 FROM postrider{'.' if table.shop.engine == 'postgresql' else '_'}parked"
    )


def test_parked_rows_that_are_cancelled_or_done_leave_their_line(table_of, webhook):
    table = table_of(COLUMNS, roles() + KEY + STATUS, to=webhook.url)
    webhook.script = lambda _: 422
    for _ in range(5):
        table.insert(payload="1")
    table.drain()
    assert len(parked(table)) == 5

    table.sql("UPDATE TABLE_NAME SET status = 'CANCELLED' WHERE id IN (1, 5)")
    table.sql("UPDATE TABLE_NAME SET status = 'SENT' WHERE id = 3")
    webhook.script = lambda _: 204
    table.command("dead", "replay", "--all").check()
    table.drain()

    assert webhook.arrived() == ["t:2", "t:4"]
    assert statuses(table) == ["CANCELLED", "SENT", "SENT", "SENT", "CANCELLED"]
    assert parked(table) == []
    assert json.loads(table.status())["destinations"][0]["delivered"] == 2

    table.sql("UPDATE TABLE_NAME SET status = 'PENDING' WHERE id = 1")
    table.relay()
    wait_for_arrival(webhook, ["t:1"])


def test_retries_end_once_the_row_has_its_time(table_of, webhook):
    table = table_of(
        BASICS + ", processed_at {time}", roles("processed_at"), to=webhook.url, destination=QUICK
    )
    webhook.script = lambda _: 500
    table.insert(payload="1")
    table.relay()
    wait_for(lambda: parked(table), "the row to be parked")

    table.sql(f"UPDATE TABLE_NAME SET processed_at = '{THEN}'")

    wait_for(lambda: not parked(table), "its copy to go")
    assert table.sql(f"SELECT id FROM TABLE_NAME WHERE processed_at = '{THEN}'") == [(1,)]


def test_rows_that_are_cancelled_during_an_outage_are_not_sent(table_of, webhook):
    table = table_of(COLUMNS, roles() + KEY + STATUS, to=webhook.url, destination=QUICK)
    for _ in range(4):
        table.insert(payload="1")
    is_cancelled = threading.Event()

    def cancel_at_the_second_try(_):
        if is_cancelled.is_set():
            return 204
        if len(webhook.requests) > 1:
            table.sql("UPDATE TABLE_NAME SET status = 'CANCELLED' WHERE id IN (1, 3)")
            is_cancelled.set()
        return 503

    webhook.script = cancel_at_the_second_try
    table.drain()

    assert webhook.arrived() == ["t:2", "t:4"]
    assert statuses(table) == ["CANCELLED", "SENT", "CANCELLED", "SENT"]


def test_rows_can_be_cancelled_behind_one_that_an_inbox_is_slow_to_take(
    table_of, new_database, start
):
    inbox = Shop(new_database("postgres"), start)
    table = table_of(COLUMNS, roles() + KEY + STATUS, to=f"{inbox.url}?consumer=billing")
    table.insert(payload="1")
    table.relay()
    wait_for(lambda: statuses(table) == ["SENT"], "the relay to have its connection")
    has_waited = """SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND wait_event_type = 'Lock' AND now() > %s + interval '1 second'"""

    with contextlib.closing(connect(inbox.url)) as holder:
        holder.execute("BEGIN; LOCK postrider.inbox_waiting IN SHARE MODE")
        table.sql("INSERT INTO TABLE_NAME (payload) VALUES ('2'), ('3'), ('4'), ('5')")
        wait_for(lambda: inbox.sql(has_waited, [datetime.fromtimestamp(0, UTC)]), "the next row")
        table.sql("UPDATE TABLE_NAME SET status = 'CANCELLED' WHERE id IN (3, 4)")
        [cancelled_at] = inbox.sql("SELECT now()")
        wait_for(lambda: inbox.sql(has_waited, cancelled_at), "the second that a cancel may take")

    wait_for(lambda: statuses(table)[-1] == "SENT", "the last row")
    arrived = inbox.sql("SELECT message_id FROM postrider.inbox_waiting ORDER BY place")
    assert arrived == [("t:1",), ("t:2",), ("t:5",)]


def test_a_parked_row_that_is_only_gone_is_sent(table_of, webhook):
    table = table_of(COLUMNS, roles() + KEY + STATUS, to=webhook.url)
    webhook.script = lambda _: 422
    table.insert(payload="1")
    table.drain()

    table.sql("DELETE FROM TABLE_NAME")
    webhook.script = lambda _: 204
    table.command("dead", "replay", "--all").check()
    table.drain()

    assert webhook.arrived() == ["t:1"]


def test_the_wal_skips_a_row_that_got_its_time_before_it_was_read(postgres_shop):
    table = postgres_shop.table(BASICS + ", processed_at {time}")
    assert table.configure(roles("processed_at") + 'mode = "wal"').sent() == []
    for payload in ("done", "new"):
        table.insert(payload=payload)
    table.sql("UPDATE TABLE_NAME SET processed_at = now() WHERE payload = 'done'")

    assert table.sent() == ["new"]


def test_noting_a_failure_cannot_withdraw_a_row(sqlite_shop):
    table = sqlite_shop.table(BASICS + ", processed_at {time}, error text")
    table.configure(roles("processed_at", "error") + 'waiting.error = "NULL"')

    assert "leave it out of waiting" in table.refusal()
