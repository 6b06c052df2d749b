"""Each message is applied once, and each key in order."""

import base64
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.workers.conftest import only_on
from tests.workers.worker import Worker
from tools.harness.sql import OPERATIONAL_ERRORS
from tools.harness.waiting import wait_for

pytestmark = pytest.mark.adapters

TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def test_a_message_has_all_its_parts(inbox):
    text = {
        "type": "Plàced",
        "key": "ö'\\",
        "payload": '{"a": 1.0, "é": "😀"}',
        "schema_version": 3,
    }
    trace = {"traceparent": TRACE, "tracestate": "a=b"}
    more = {"headers": {"tenant": 'a"\\ü'}, "occurred_at": "2026-01-31T09:30:00.123456Z"}
    [id] = inbox.send(text | trace | more)
    [message] = inbox.worker().take()
    expected = text | trace | {"id": id, "attempts": 0, "content_type": "application/json"}
    assert {name: getattr(message, name) for name in expected} == expected
    assert message.payload_bytes is None
    is_parsed = isinstance(message.headers, dict)
    assert (message.headers if is_parsed else json.loads(message.headers)) == more["headers"]
    assert "30:00.123456" in str(message.occurred_at)


def test_bytes_and_an_empty_payload_stay_as_they_are(inbox):
    every_byte = bytes(range(256))
    line = {"type": "Scan", "payload_base64": base64.b64encode(every_byte).decode()}
    inbox.shop.run("enqueue", "--file", "-", stdin=json.dumps(line))
    inbox.send({"payload": ""})
    found = {(one.payload, one.payload_bytes) for one in inbox.worker().take(5)}
    assert found == {(None, every_byte), ("", None)}


def test_a_batch_has_one_message_of_each_key_in_the_order_of_arrival(inbox):
    inbox.send("a1", "a2", "a3", "b1", "b2", {"payload": "x"}, {"payload": "y"})
    worker = inbox.worker()
    for expected in ({"a1", "b1", "x", "y"}, {"a2", "b2"}, {"a3"}):
        assert set(worker.handle(1, batch=10)) == expected
    assert worker.finds_nothing()
    assert (inbox.count("inbox"), inbox.count("inbox_waiting")) == (7, 0)


def test_a_key_does_not_lose_its_turn_to_later_messages(inbox):
    inbox.send("a1", "a2", "a3")
    inbox.send("b1")
    assert inbox.worker().handle(4) == ["a1", "a2", "a3", "b1"]


def test_consumers_have_inboxes_of_their_own(inbox):
    inbox.send("a1")
    assert inbox.worker(consumer="Billing").finds_nothing()
    inbox.shop.relay(f"{inbox.url}?consumer=mail", "--name=mail", "--start=oldest")
    assert inbox.worker(consumer="mail").handle(1) == inbox.worker().handle(1) == ["a1"]


def test_a_repeat_is_dropped_whether_it_is_applied_dead_or_waiting(inbox):
    inbox.send("a1", "b1", "b2", "c1")
    worker = inbox.worker()
    assert worker.handle(1) == ["a1"]
    assert worker.give_up_next().payload == "b1"
    inbox.send_all_again()
    assert worker.handle(1) == ["c1"]
    assert worker.finds_nothing()
    assert (inbox.count("inbox_dead"), inbox.count("inbox_waiting")) == (1, 2)


def test_an_id_that_was_claimed_meanwhile_is_dropped(inbox):
    first, _ = inbox.send("a1", "a2")
    inbox.sql(f"INSERT INTO postrider.inbox (consumer, message_id) VALUES ('billing', '{first}')")
    worker = inbox.worker()
    assert [one.payload for one in wait_for(lambda: worker.take() or worker.commit())] == ["a2"]
    worker.commit()
    assert inbox.count("inbox_waiting") == 0


@only_on("postgres", "mysql")
@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
@pytest.mark.parametrize("before", [["a1"], ["a1", "a2"]], ids=["last", "not last"])
def test_a_slow_worker_holds_up_only_its_key(inbox, level, before):
    inbox.send(*before)
    slow, other = inbox.worker(), inbox.worker()
    characteristics = "CHARACTERISTICS AS" if slow.kind == "postgresql" else ""
    slow.run(f"SET SESSION {characteristics} TRANSACTION ISOLATION LEVEL {level}")
    assert [one.payload for one in slow.take()] == ["a1"]
    inbox.send("a8", "a9", "b1")
    inbox.send_all_again()
    assert other.handle(1) == ["b1"]
    assert other.finds_nothing()
    slow.commit()
    assert other.handle(len(before) + 1) == [*before[1:], "a8", "a9"]
    assert inbox.count("inbox_waiting") == 0


@only_on("postgres")
def test_a_snapshot_from_before_a_message_came_does_not_strand_it(inbox):
    inbox.send("a1")
    worker = inbox.worker()
    worker.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    worker.run("SELECT 1")
    inbox.send("a2")
    assert [one.payload for one in worker.run("SELECT * FROM postrider.take('billing')")] == ["a1"]
    worker.commit()
    assert worker.handle(1) == ["a2"]


@only_on("postgres")
@pytest.mark.parametrize(
    ("statement", "parameters"),
    [
        ("select id,\n  payload from postrider.take ('billing');\n", None),
        ("SELECT * FROM postrider.take(%s, 100)", ["billing"]),
    ],
    ids=["simple protocol", "extended protocol"],
)
def test_a_take_that_would_commit_by_itself_is_refused(inbox, statement, parameters):
    inbox.send("a1", "b1")
    worker = inbox.worker()
    with pytest.raises(psycopg.errors.NoActiveSqlTransaction, match="Run BEGIN first"):
        worker.db.execute(statement, parameters)
    assert sorted(worker.handle(2)) == ["a1", "b1"]


@only_on("postgres")
@pytest.mark.parametrize(
    "script",
    [
        "INSERT INTO handled SELECT payload FROM postrider.take('billing')",
        "BEGIN; SELECT payload INTO TEMP taken FROM postrider.take('billing');"
        " INSERT INTO handled TABLE taken; COMMIT",
        "BEGIN|SET CONSTRAINTS ALL IMMEDIATE|SELECT * FROM postrider.take('billing')"
        "|INSERT INTO handled VALUES ('a1')|COMMIT",
    ],
    ids=["one statement", "one script", "immediate constraints"],
)
def test_a_take_commits_with_its_handler(inbox, script):
    inbox.send("a1")
    inbox.sql("CREATE TABLE handled (payload text)")
    worker = inbox.worker()
    for statement in script.split("|"):
        worker.db.execute(statement)
    assert inbox.sql("TABLE handled") == [("a1",)]
    assert worker.finds_nothing()


def test_workers_that_compete_and_fail_keep_each_keys_order(inbox, start):
    keys, each = 12, 25
    inbox.set_retries(max_attempts=1000)
    inbox.sql("CREATE TABLE counts (name varchar(9) PRIMARY KEY, applied integer)")
    inbox.sql("INSERT INTO counts VALUES " + ", ".join(f"('k{key}', 0)" for key in range(keys)))
    start("postrider", "relay", "--db", inbox.shop.url, "--to", inbox.destination, "--start=oldest")
    done = threading.Event()

    def handle_some(worker, chance):
        messages = worker.take(chance.choice([1, 5]))
        for one in messages:
            # A message out of its turn, or applied twice, leaves its key's count at -1 for good.
            step = "CASE applied WHEN %s THEN applied + 1 ELSE -1 END"
            worker.run(
                f"UPDATE counts SET applied = {step} WHERE name = %s", int(one.payload), one.key
            )
        if chance.random() < 0.9 or not messages:
            worker.commit()
            done.wait(0 if messages else 0.01)
            return
        worker.roll_back()
        if chance.random() < 0.7:
            worker.fail(messages[0].id, "bad luck")

    def work(seed):
        worker, chance = Worker(inbox.url), random.Random(seed)
        if worker.kind == "postgresql" and seed % 2:
            worker.run("SET default_transaction_isolation = 'repeatable read'")
        while not done.is_set():
            try:
                handle_some(worker, chance)
            except OPERATIONAL_ERRORS:  # a conflict
                worker.roll_back()
        worker.close()

    with ThreadPoolExecutor() as threads:
        running = [threads.submit(work, seed) for seed in range(4)]
        try:
            for number in range(each):
                inbox.shop.enqueue(*({"key": f"k{k}", "payload": str(number)} for k in range(keys)))
            wait_for(lambda: inbox.count("inbox") == keys * each or any(t.done() for t in running))
        finally:
            done.set()
    for thread in running:
        thread.result()
    assert inbox.sql("SELECT DISTINCT applied FROM counts") == [(each,)]
    assert (inbox.count("inbox_waiting"), inbox.count("inbox_dead")) == (0, 0)


@only_on("postgres", "mysql")
def test_a_second_take_in_one_transaction_is_refused(inbox):
    inbox.send("a1", "a2")
    worker = inbox.worker()
    worker.take()
    with pytest.raises(Exception, match="has taken a message"):
        worker.take()
    worker.roll_back()
    assert worker.handle(2) == ["a1", "a2"]


def test_a_take_needs_a_name_and_a_batch(inbox):
    for worker, batch in ((inbox.worker(consumer=""), 1), (inbox.worker(), 0)):
        with pytest.raises(Exception, match="a batch of at least 1"):
            worker.take(batch)
