"""Tables that applications already have, read by polling."""

import contextlib
import json
import threading
import tomllib
from datetime import UTC, datetime

import pytest

from tests.failures.outbox import keys, wait_for_arrival, write_config
from tests.failures.relay import QUICK_RETRIES
from tests.tables.legacy import FIRST_TIME, TABLE
from tools.harness.sql import connect, query
from tools.harness.waiting import wait_for

TRACE = "0af7651916cd43dd8448eb211c80319c"


def printed(stdout):
    return [json.loads(line) for line in stdout.process.output_path.read_text().splitlines()]


def as_time(value):
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def refusing(*ids, status=422):
    return lambda request: status if request.id in ids else 204


@pytest.mark.parametrize(
    ("shape", "processed"),
    [("full", "ProcessedOnUtc"), ("plain", "ProcessedAt"), ("content", "ProcessedOn")],
)
def test_each_shape_is_delivered_and_marked_as_it_stands(legacy, webhook, shape, processed):
    table = legacy(shape)
    long_type = "Shop.Événement, " + "x" * 484
    table.insert(type=long_type, payload='{"name": "Zoë"}')
    table.insert(700)
    table.send_to(webhook.url)

    table.drain()

    assert table.adoption["ready"]
    assert table.check(webhook).duplicates == 0
    [first] = [request for request in webhook.accepted if request.type == long_type]
    assert json.loads(first.body) == {"name": "Zoë"}
    marks = [as_time(at) for (at,) in table.sql(f'SELECT "{processed}" FROM {TABLE}')]
    assert len(marks) == 701
    assert all(abs(datetime.now(UTC) - at).total_seconds() < 600 for at in marks)
    table.drain()
    assert len(webhook.requests) == 701


def test_a_row_keeps_its_time_and_trace(legacy):
    table = legacy("full")
    table.insert()
    table.sql(f"""UPDATE {TABLE} SET "TraceParent" = '00-{TRACE}-b7ad6b7169203331-01'""")

    [message] = printed(table.drain())

    assert as_time(message["occurred_at"]) == FIRST_TIME
    assert TRACE in message["traceparent"]


def test_a_binary_payload_arrives_byte_for_byte(legacy, webhook):
    table = legacy("plain")
    payloads = [bytes(range(256)), bytes(range(256)) * 3000]
    for payload in payloads:
        table.insert(payload=payload)
    table.send_to(webhook.url)

    table.drain()

    assert sorted(request.body for request in webhook.accepted) == payloads


def test_rows_are_deleted_only_when_told(legacy, start):
    table = legacy("debezium", 'mode = "poll"\ndelete_delivered = true\nunordered = true')
    table.insert(50, keys(50))
    told = table.path.read_text()
    table.path.write_text(told.replace("delete_delivered = true", ""))
    refused = start("postrider", "relay", "--config", table.path, "--until-idle")
    assert refused.wait() != 0
    assert "delete_delivered" in refused.log()

    table.path.write_text(told)
    stdout = table.drain()

    table.check(stdout)
    assert {message["headers"]["aggregatetype"] for message in printed(stdout)} == {"Order"}
    assert table.sql(f"SELECT count(*) FROM {TABLE}") == [(0,)]


def test_a_poison_row_is_dead_and_unmarked_until_it_is_replayed(legacy, webhook):
    table = legacy("full")
    poison, dropped = table.insert(2)
    table.insert(20)
    webhook.script = refusing(poison, dropped)
    table.send_to(webhook.url)

    table.drain()

    unmarked = f'SELECT "Id", "Attempts", "Error" FROM {TABLE} WHERE "ProcessedOnUtc" IS NULL'
    rows = table.sql(unmarked)
    assert {(str(id), attempts) for id, attempts, _ in rows} == {(poison, 1), (dropped, 1)}
    assert all("HTTP 422" in error for *_, error in rows)
    assert {"dead": 2, "pending": 0, "delivered": 20}.items() <= table.status().items()
    assert poison in table.run("dead", "list")

    webhook.script = refusing()
    table.run("dead", "replay", poison)
    table.run("dead", "discard", dropped)
    table.drain()

    assert webhook.arrived()[20:] == [poison]
    assert [str(row[0]) for row in table.sql(unmarked)] == [dropped]
    assert table.status()["dead"] == 0


def test_attempts_error_and_next_attempt_stay_true(legacy, webhook):
    table = legacy("full")
    [failing] = table.insert()
    table.insert(5)
    webhook.script = refusing(failing, status=500)
    table.send_to(webhook.url, min_backoff="1h", max_backoff="1h")
    relay = table.relay()
    columns = f'SELECT "Attempts", "Error", "NextAttemptOnUtc" FROM {TABLE} WHERE "Attempts" > 0'

    wait_for(lambda: table.sql(columns), "the attempt to be recorded")

    [(attempts, error, due)] = table.sql(columns)
    assert (attempts, "HTTP 500" in error) == (1, True)
    assert 600 < (as_time(due) - datetime.now(UTC)).total_seconds() < 7200
    table.wait_for_status(retrying=1, pending=0)
    wait_for(lambda: b'state="retrying"} 1' in relay.get("/metrics")[1], "the metric")

    webhook.script = refusing()
    table.run("messages", "retry", failing)
    table.check_drained(webhook)
    wait_for(lambda: table.sql(columns) == [(1, None, None)], "the row to be marked")


def test_a_row_that_another_dispatcher_put_off_waits(legacy):
    table = legacy("full")
    table.insert()
    table.sql(f"""UPDATE {TABLE} SET "NextAttemptOnUtc" = '2037-01-01 00:00:00'""")
    due = table.insert()

    assert table.drain().arrived() == due
    assert table.status()["delayed"] == 1


def test_a_key_keeps_its_order_through_retries_and_kills(legacy, webhook):
    table = legacy("keyed")
    flaky = set(table.insert(1500, keys(40))[::97])

    def fail_once(request):
        if request.id not in flaky:
            return 204
        flaky.discard(request.id)
        return 500

    webhook.script = fail_once
    table.send_to(webhook.url, lease="1s", **QUICK_RETRIES)
    first = table.relay()
    wait_for(lambda: len(webhook.accepted) > 200, "some to arrive")
    first.process.kill()
    table.relay()
    table.relay()

    table.check_drained(webhook)


def test_relays_and_an_old_dispatcher_take_different_rows(legacy_with_locks, webhook):
    table = legacy_with_locks("full")
    table.sql(table.adoption["index"])
    table.insert(3000)
    both_hold_rows = threading.Event()
    webhook.script = lambda _: both_hold_rows.wait(60) and 204
    table.send_to(webhook.url)
    with contextlib.closing(connect(table.url)) as dispatcher:
        dispatcher.execute("BEGIN")
        claim = f"""SELECT "Id" FROM {TABLE} WHERE "ProcessedOnUtc" IS NULL
                    ORDER BY "OccurredOnUtc" LIMIT 10 FOR UPDATE SKIP LOCKED"""
        held = {str(id) for (id,) in dispatcher.execute(claim)}
        relays = [table.relay(), table.relay()]
        for relay in relays:
            relay.wait_for_lanes("delivering")
        both_hold_rows.set()

        wait_for_arrival(webhook, {id for id, _ in table.committed} - held)
        assert len(held) == 10
        assert held.isdisjoint(webhook.arrived())

    table.check_drained(webhook)


def test_a_row_that_commits_late_is_not_passed_over(legacy_with_locks, webhook):
    table = legacy_with_locks("content")
    table.send_to(webhook.url)
    table.relay()
    with contextlib.closing(connect(table.url)) as slow:
        slow.execute("BEGIN")
        table.insert(connection=slow)
        wait_for_arrival(webhook, table.insert(5))
        slow.execute("COMMIT")

    table.check_drained(webhook)


def test_adopt_names_the_index_that_is_missing_and_changes_nothing(database_url, legacy, start):
    table = legacy("content")
    assert any("no time zone" in doubt for doubt in table.adoption["doubts"])
    assert any("like a key" in doubt for doubt in table.adoption["doubts"])

    def adopt(name):
        return start("postrider", "adopt", "--db", database_url, "--table", name)

    assert table.adoption["index"] in adopt("OutboxMessages").check()
    table.sql(table.adoption["index"])
    assert "lacks" not in adopt("OutboxMessages").check()
    missing = adopt('no"such')
    assert missing.wait() != 0
    assert "there is no table" in missing.log()


def test_a_wrong_column_is_named_beside_the_right_ones(legacy, start):
    table = legacy("content", 'columns.key = "Customer"')

    relay = start("postrider", "relay", "--config", table.path, "--until-idle")

    assert relay.wait() != 0
    assert "Customer" in relay.log()
    assert "OccurredOn" in relay.log()


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("id text, tenant integer, type text, payload text, PRIMARY KEY (tenant, id)", "index"),
        ("id integer PRIMARY KEY, type text, payload text", "AUTOINCREMENT"),
    ],
)
def test_an_id_that_may_repeat_is_refused_unless_vouched_for(sqlite_url, start, columns, cause):
    start("postrider", "migrate", "--db", sqlite_url).check()
    query(sqlite_url, f"CREATE TABLE events ({columns})")
    query(sqlite_url, "INSERT INTO events (id, type, payload) VALUES (1, 'Test', '{}')")
    source = {"url": sqlite_url, "table": "events", "delete_delivered": True}
    source |= {f"columns.{role}": role for role in ("id", "type", "payload")}

    def relay(**settings):
        config = write_config({"shop": source | settings}, {"out": {"url": "stdout:"}})
        return start("postrider", "relay", "--config", config, "--until-idle")

    refused = relay()
    assert refused.wait() != 0
    assert cause in refused.log()
    assert json.loads(relay(unique_ids=True, id_prefix="shop").check())["id"] == "shop:1"


@pytest.mark.parametrize(
    ("id", "kind"), [("id PRIMARY KEY", ""), ("id text PRIMARY KEY", "WITHOUT ROWID")]
)
def test_sqlites_unusual_tables_are_drained(sqlite_url, start, id, kind):
    start("postrider", "migrate", "--db", sqlite_url).check()
    query(sqlite_url, f"CREATE TABLE events ({id}, type, payload, key) {kind}")
    query(sqlite_url, "INSERT INTO events VALUES (7, 'A', '{}', 'k'), ('007', 'B', '{}', 'k')")
    source = {"url": sqlite_url, "table": "events", "delete_delivered": True, "id_prefix": "own"}
    source |= {f"columns.{role}": role for role in ("id", "type", "payload", "key")}
    source |= {"unordered": True}
    config = write_config({"shop": source}, {"out": {"url": "stdout:"}})

    lines = start("postrider", "relay", "--config", config, "--until-idle").check().splitlines()

    assert sorted(json.loads(line)["id"] for line in lines) == ["own:007", "own:7"]
    assert query(sqlite_url, "SELECT * FROM events") == []


def test_adopt_gives_each_counted_table_a_prefix_of_its_own(sqlite_url, start):
    query(sqlite_url, "CREATE TABLE t (id integer PRIMARY KEY, type, payload, processed_at)")
    configs = [start("postrider", "adopt", "--db", sqlite_url, "--table=t").check() for _ in "ab"]
    assert len({tomllib.loads(one)["sources"]["legacy"]["id_prefix"] for one in configs}) == 2


def test_numbered_rows_need_a_prefix_of_their_own(sqlite_url, start):
    start("postrider", "migrate", "--db", sqlite_url).check()
    query(sqlite_url, "CREATE TABLE t (id integer PRIMARY KEY, type, payload, processed_at)")
    source = {"url": sqlite_url, "table": "t"}
    source |= {f"columns.{role}": role for role in ("id", "type", "payload", "processed_at")}

    query(sqlite_url, "INSERT INTO t VALUES (1, 'A', '{}', NULL)")

    def relay(**settings):
        config = write_config({"shop": source | settings}, {"out": {"url": "stdout:"}})
        return start("postrider", "relay", "--config", config, "--until-idle")

    refused = relay()
    assert refused.wait() == 2
    assert 'an earlier release sent, set it to "shop"' in refused.log()
    assert json.loads(relay(id_prefix="shop").check())["id"] == "shop:1"


def test_another_spelling_of_a_table_is_not_another_table(legacy, start):
    table = legacy("plain")
    table.run("migrate")
    table.insert()
    spelling = {
        "postgresql": "public.OutboxMessages",
        "mysql": table.url.rsplit("/", 1)[1] + ".OutboxMessages",
        "sqlite": "outboxmessages",
    }[table.engine]
    table.path.write_text(table.path.read_text().replace('"OutboxMessages"', f'"{spelling}"'))

    relay = start("postrider", "relay", "--config", table.path, "--until-idle")

    assert relay.wait() != 0
    assert "a table serves one destination" in relay.log()
    assert not relay.output_path.read_text()


def test_a_message_that_the_source_would_never_deliver_is_refused(legacy, start):
    enqueue = start("postrider", "enqueue", "--config", legacy("plain").path, "--type=A", "{}")
    assert enqueue.wait() != 0
    assert "own table" in enqueue.log()
