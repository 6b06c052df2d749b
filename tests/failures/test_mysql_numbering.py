"""On MySQL a message has 0 or NULL for its seq, until a relay gives it a number."""

import contextlib
import json

import pytest

from tests.failures.outbox import Outbox, keys
from tools.harness.sql import connect, query
from tools.harness.stored import load_version_1

pytestmark = pytest.mark.adapters


@pytest.fixture
def outbox(mysql_url, start):
    return Outbox(mysql_url, start)


def seq_of_a_new_row(url):
    with contextlib.closing(connect(url)) as db:
        db.execute("BEGIN")
        db.execute("INSERT INTO postrider_messages (type, payload) VALUES ('New', '')")
        return db.execute("SELECT seq FROM postrider_messages WHERE type = 'New'").fetchone()[0]


@pytest.mark.parametrize("lanes", [1, 3])
def test_a_backlog_of_both_kinds_keeps_its_order(outbox, lanes):
    """It takes several turns, of which some are taken while the lanes read."""
    outbox.record("stdout:", lanes=lanes)
    with outbox.transaction() as slow:
        slow.enqueue(5, ["slow"])
        outbox.enqueue(2100, keys(500))
        outbox.enqueue(2100, keys(500), seq=None)
        with outbox.transaction() as failed:
            failed.enqueue(5, keys(5))
        outbox.enqueue(2100, keys(500))
        early = outbox.drain("stdout:", lanes=lanes)
        slow.commit()

    outbox.check(early, outbox.drain("stdout:", lanes=lanes))
    numbers = "SELECT min(seq), max(seq), count(DISTINCT seq) FROM postrider_messages"
    assert query(outbox.url, numbers) == [(1, 6305, 6305)]


def test_long_and_short_runs_are_numbered_in_order_around_an_open_transaction(outbox):
    outbox.enqueue(300, keys(7))
    with outbox.transaction() as slow:
        slow.enqueue(1, ["slow"])
        for count in (3, 150, 1, 2500, 99):
            outbox.enqueue(count, keys(7))
            with outbox.transaction() as rolled_back:
                rolled_back.enqueue(2)
        outbox.run("messages", "list")
        numbers = query(outbox.url, "SELECT seq FROM postrider_messages ORDER BY inserted")
        assert [seq for (seq,) in numbers] == list(range(1, len(outbox.committed) + 1))
        slow.commit()

    outbox.check(outbox.drain("stdout:"))


def test_messages_without_a_number_are_pending_and_are_not_pruned(outbox, start, cleanup):
    outbox.enqueue(1)
    delivered = outbox.drain("stdout:")
    waiting = outbox.enqueue(1) + outbox.enqueue(1, seq=None)
    shown = "SELECT id, seq, state FROM postrider_deliveries WHERE state <> 'delivered'"
    assert sorted(query(outbox.url, shown)) == [(id, None, "pending") for id in sorted(waiting)]

    reader = f"reader{outbox.url[-20:]}"
    query(outbox.url, f"CREATE USER {reader}")
    cleanup.callback(query, outbox.url, f"DROP USER {reader}")
    outbox.run("migrate", "--grant", f"reader={reader}")
    status = start("postrider", "status", "--json", "--db", outbox.url.replace("root", reader, 1))
    assert json.loads(status.check())["destinations"][0]["pending"] == 2

    query(outbox.url, "UPDATE postrider_retention SET messages_ms = 0")
    outbox.run("prune")
    assert sorted(query(outbox.url, "SELECT id FROM postrider_messages")) == [
        (id,) for id in sorted(waiting)
    ]
    outbox.check(delivered, outbox.drain("stdout:"))


def test_rows_of_a_new_outbox_do_not_grow_when_they_are_numbered(outbox):
    assert seq_of_a_new_row(outbox.url) == 0


def test_an_upgrade_changes_the_default_only_when_nobody_has_to_wait(mysql_url, start):
    load_version_1(mysql_url)
    with contextlib.closing(connect(mysql_url)) as writer:
        writer.execute("BEGIN")
        writer.execute("INSERT INTO postrider_messages (type, payload) VALUES ('Old', '')")
        outbox = Outbox(mysql_url, start)
        assert seq_of_a_new_row(mysql_url) is None
        writer.execute("COMMIT")

    outbox.run("migrate")
    is_mariadb = "MariaDB" in query(mysql_url, "SELECT version()")[0][0]
    assert seq_of_a_new_row(mysql_url) == (0 if is_mariadb else None)
