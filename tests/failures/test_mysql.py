"""What is particular to MySQL."""

import json

import pymysql
import pytest

from tests.failures.outbox import Outbox, keys, wait_for_arrival
from tools.harness.mysql import MySQL
from tools.harness.sql import query


@pytest.fixture
def outbox(mysql_url, start):
    return Outbox(mysql_url, start)


def test_a_slow_commit_holds_nothing_back_and_is_not_passed_over(outbox, webhook):
    outbox.relay(webhook.url)
    with outbox.transaction() as slow:
        slow.enqueue(3, ["slow"])
        wait_for_arrival(webhook, outbox.enqueue(3, ["quick"]))
        outbox.run("prune")
        slow.commit()

    outbox.check_drained(webhook)


def test_inserts_never_wait_for_relays_even_frozen_ones(outbox, webhook):
    relays = [outbox.relay(webhook.url, lanes=4, lease="1s") for _ in range(2)]
    with outbox.load(), outbox.transaction() as writer:
        # An insert that waited for a frozen relay would wait for ever, and so time out.
        writer.execute("SET innodb_lock_wait_timeout = 1")
        for turn in range(12):
            wait_for_arrival(webhook, outbox.enqueue(50, keys(9, f"turn{turn}")))
            outbox.enqueue(200, keys(9, "more"))
            for relay in relays:
                relay.freeze()
            writer.enqueue(20, keys(9))
            writer.commit()
            writer.begin()
            for relay in relays:
                relay.thaw()

    outbox.check_drained(webhook)
    assert not any("eadlock" in relay.process.log() for relay in relays)


def test_tls_and_a_crash_of_the_server(start, webhook):
    with MySQL(fsync=True) as server:
        outbox = Outbox(server.url, start)
        query(server.url, "CREATE USER secure REQUIRE SSL")
        query(server.url, "GRANT ALL ON shop.* TO secure")
        url = server.url.replace("root@127.0.0.1", "secure@localhost") + "?tls=true"
        stranger = start("postrider", "status", "--db", url)
        assert stranger.wait() != 0
        assert "certificate" in stranger.log()
        outbox.relay(webhook.url, db=f"{url}&cacert={server.authority}", lease="1s")
        wait_for_arrival(webhook, outbox.enqueue(100, keys(7)))

        outbox.enqueue(1000, keys(7))
        server.process.kill()
        server.start()
        outbox.enqueue(100, keys(7))

        outbox.check_drained(webhook)


@pytest.fixture
def url_of(outbox, cleanup):
    def grant(kind):
        name = f"{kind}{outbox.url[-20:]}"
        query(outbox.url, f"CREATE USER {name}")
        cleanup.callback(query, outbox.url, f"DROP USER {name}")
        outbox.run("migrate", "--grant", f"{kind}={name}")
        return outbox.url.replace("root@", f"{name}@")

    return grant


def test_a_reader_sees_what_a_relay_has_numbered_and_numbers_nothing(outbox, url_of, start):
    reader = url_of("reader")
    [id] = outbox.enqueue(1)
    early = start("postrider", "messages", "list", "--db", reader)
    assert id not in early.check()
    assert "left out" in early.log()
    with pytest.raises(pymysql.OperationalError, match="denied"):
        query(reader, "UPDATE postrider_messages SET seq = 0")

    start("postrider", "relay", "--db", url_of("relay"), "--to=stdout:", "--until-idle").check()
    assert id in start("postrider", "messages", "list", "--db", reader).check()


@pytest.mark.parametrize(
    "row",
    [
        "postrider_inbox (consumer, message_id) VALUES ('billing', repeat('x', 2000))",
        "postrider_inbox (consumer, message_id) VALUES (repeat('x', 300), 'id')",
        "postrider_messages (type, payload, occurred_at) VALUES ('A', '', '0000-00-00')",
        "postrider_messages (type, payload, not_before) VALUES ('A', '', '2026-01-00')",
    ],
)
def test_a_lax_session_cannot_store_less_than_it_meant(outbox, row):
    with outbox.transaction() as lax:
        lax.execute("SET sql_mode = ''")
        with pytest.raises(pymysql.OperationalError, match="must"):
            lax.execute(f"INSERT INTO {row}")


def test_a_writer_may_insert_but_not_number_or_change_a_message(outbox, url_of):
    url = url_of("writer")
    assert not query(url, "SELECT id FROM postrider_messages")  # as RETURNING needs

    with outbox.transaction(url) as writer:
        writer.enqueue()
        writer.commit()
    for forbidden in (
        "INSERT INTO postrider_messages (seq, type, payload) VALUES (7, 'Test', '{}')",
        "UPDATE postrider_messages SET type = 'Other'",
        "DELETE FROM postrider_messages",
    ):
        with pytest.raises(pymysql.OperationalError, match="denied"):
            query(url, forbidden)

    outbox.check(outbox.drain("stdout:"))


def test_a_thousand_gaps_do_not_take_a_statement_each(start):
    with MySQL() as server:
        outbox = Outbox(server.url, start)
        outbox.enqueue(3000, keys(3000))
        outbox.record("stdout:")
        gaps = json.dumps({seq: seq for seq in range(1, 2000, 2)})
        outbox.run("status")
        query(server.url, "UPDATE postrider_positions SET high = 2000, gaps = %s", (gaps,))

        def selects():
            return int(query(server.url, "SHOW GLOBAL STATUS LIKE 'Com_select'")[0][1])

        before = selects()
        assert len(outbox.drain("stdout:").arrived()) == 2000
        assert selects() - before < 1000
