"""A copy of production sends none of production's messages, and production is left alone."""

import json

import pytest

from tests.cli.conftest import Outbox
from tests.cli.copies import copy_of, fill, neutralize, states
from tests.cli.inboxes import Inbox
from tests.cli.reloading import destination, table
from tests.failures.relay import ENDLESS_LEASE, Relay
from tests.tables.apart import Apart
from tests.tables.legacy import Legacy
from tests.tables.wal_table import MARKED, WalTable
from tools.harness.ports import LOOPBACK, free_port
from tools.harness.sql import query

__all__ = ["copy_of"]


def test_nothing_of_the_original_is_ever_sent(outbox, postrider, copy_of, webhook, tmp_path):
    ids = fill(outbox, webhook)
    Inbox(postrider, outbox, tmp_path).fill_with_trouble()
    copy = Outbox(postrider, copy_of(outbox.url))
    before = states(copy, ids)
    dry = copy.json("neutralize", "--dry-run")
    assert (dry["count"], dry["objections"], states(copy, ids)) == (12, [], before)

    assert "gave up 12 messages" in neutralize(postrider, "--db", copy.url).stdout
    assert states(copy, ids) == dict.fromkeys(ids, "discarded") | {
        "delivered": "delivered",
        "pending": "skipped",
        "unread delay": "skipped",
    }
    [entry, _] = copy.json("audit")["audit"]
    assert (entry["action"], entry["count"]) == ("neutralize", 12)
    assert copy.json("dead", "list")["dead"] == []
    assert copy.sql("SELECT count(*) FROM postrider.inbox_waiting")[0][0] == 0

    new = copy.enqueue({"key": "a"})
    assert copy.json("messages", "resend", "--since=1d")["count"] == 0
    copy.run("destination", "rewind", "default", "--since=1d")
    copy.relay(webhook.url)
    assert webhook.arrived() == new
    assert copy.drained_ids("--name=later", "--start=oldest") == new
    assert copy.states(ids["delivered"])["later"] == "skipped"
    assert states(outbox, ids) == before


def test_the_original_is_refused(outbox, postrider, start, webhook):
    [id] = outbox.enqueue({})
    assert "--dry-run" in outbox.run("neutralize", status=2).stderr
    wrong = outbox.run("neutralize", "--force", "--confirm=sqlite:staging.db", status=2)
    assert "does not name" in wrong.stderr
    assert "may be the original" in neutralize(postrider, "--db", outbox.url, status=1).stderr

    webhook.script = lambda _: 503
    relay = Relay(start, "--db", outbox.url, "--to", webhook.url, "--lease", ENDLESS_LEASE)
    relay.wait_for_lanes("destination_down")
    refusal = neutralize(postrider, "--db", outbox.url, "--force", status=1).stderr
    assert f":{relay.process.pid}:" in refusal
    relay.stop()
    assert outbox.json("audit")["audit"] == []
    assert outbox.states(id)["default"] in ("pending", "retrying")
    assert "gave up 1 message;" in neutralize(postrider, "--db", outbox.url, "--force").stdout


def test_a_copy_without_destinations_that_lists_a_relay(sqlite_outbox, postrider, copy_of, start):
    Relay(start, "--db", sqlite_outbox.url, "--to=stdout:", "--lease=2s").wait_for_lanes(
        "delivering"
    )
    sqlite_outbox.enqueue({})
    copy = Outbox(postrider, copy_of(sqlite_outbox.url))
    neutralize(postrider, "--db", copy.url)
    copy.run("destination", "remove", "default")
    assert copy.drained_ids() == []


def test_a_polled_table_needs_its_mapping(database_url, postrider, copy_of, start, tmp_path):
    legacy = Legacy(database_url, start, "keyed")
    legacy.run("migrate")
    legacy.insert(3)
    original, legacy.url = legacy.url, copy_of(database_url)
    legacy.path.write_text(legacy.path.read_text().replace(original, legacy.url))
    assert "left paused" in neutralize(postrider, "--db", legacy.url, status=1).stderr
    assert legacy.drain().arrived() == []

    legacy.run("destination", "remove", "default", "--force")
    assert "gave up 3 messages" in neutralize(postrider, "--config", legacy.path, "--force").stdout
    new = legacy.insert()
    assert legacy.drain().arrived() == new


def test_a_copied_state_with_the_originals_table(postrider, copy_of, start, webhook, tmp_path):
    apart = Apart(start, webhook, f"sqlite:{tmp_path / 'a.db'}", f"sqlite:{tmp_path / 'b.db'}")
    apart.run("migrate")
    apart.insert("old")
    state = copy_of(apart.state)
    refusal = neutralize(postrider, "--config", apart.config(state=state), status=1).stderr
    assert "is the table that its relays served" in refusal

    copies = {"state": state, "url": copy_of(apart.url)}
    neutralize(postrider, "--config", apart.config(**copies))
    apart.run("migrate", "--force", **copies)
    apart.drain(**copies)
    assert (apart.sent(), apart.waiting()) == ([], ["old"])


@pytest.mark.parametrize("settings", [{}, MARKED], ids=["unmarked", "marked"])
def test_the_wal_on_the_originals_server(postgres_url, postrider, copy_of, start, settings):
    wal = WalTable(postgres_url, start, settings=settings)
    wal.run("migrate")
    old = wal.insert()
    wal.url = copy_of(postgres_url)
    original = wal.path
    wal.connect_to(wal.url)
    neutralize(postrider, "--config", wal.path)
    new = wal.insert()
    assert set(wal.lines()) == {new}
    wal.run("destination", "remove", "default", "--force")
    assert wal.lines() == {}

    wal.path = original
    assert set(wal.lines()) == {old}


def test_a_brokers_parked_messages(postrider, config, copy_of, start, webhook, tmp_path):
    state, port = f"sqlite:{tmp_path / 'state.db'}", free_port()
    source = {"url": f"http://{LOOPBACK}:{port}/in", "allow_unsigned": True}
    file = config(table("sources.hooks", **source, state=state) + destination("out", webhook.url))
    postrider("migrate", file)
    webhook.script = lambda _: 422
    relay = Relay(start, file)
    sender = Outbox(postrider, f"sqlite:{tmp_path / 'sender.db'}")
    [id] = sender.enqueue({})
    sender.relay(source["url"])
    relay.process.wait_for_log("message is dead")
    relay.stop()

    copy = copy_of(state)
    assert "brokers are not touched" in neutralize(postrider, "--db", copy).stdout
    file = config(table("sources.hooks", **source, state=copy) + destination("out", webhook.url))
    [found] = json.loads(postrider("messages", "show", id, file, "--json").stdout)["found"]
    assert [delivery["state"] for delivery in found["deliveries"]] == ["discarded"]


@pytest.mark.parametrize("database_url", ["mysql"], indirect=True)
def test_the_views_of_a_migrated_copy_read_the_copy(outbox, postrider, copy_of):
    outbox.enqueue({})
    outbox.relay("stdout:")
    copy = copy_of(outbox.url)
    postrider("migrate", "--db", copy)
    outbox.enqueue({})
    outbox.relay("stdout:")
    assert query(copy, "SELECT count(*) FROM postrider_deliveries") == [(1,)]
