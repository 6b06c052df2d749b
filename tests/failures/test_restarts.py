"""A relay stops, cleanly or not, and another goes on."""

import pytest

from tests.failures.outbox import keys, wait_for_arrival
from tests.failures.relay import ENDLESS_LEASE
from tools.harness.sql import query
from tools.harness.waiting import wait_for

pytestmark = pytest.mark.threaded


def test_a_restarted_relay_drains_the_backlog(outbox, sink):
    relay = outbox.relay(sink.url)
    wait_for_arrival(sink, outbox.enqueue(10, keys(5)))
    relay.stop()
    outbox.enqueue(5000, [*keys(200), None])
    assert outbox.status()["pending"] == 5000

    outbox.drain(sink.url)
    assert outbox.check(sink).duplicates == 0


def test_a_kill_between_confirm_and_checkpoint_repeats_the_same_id(postgres_outbox, sink):
    outbox = postgres_outbox
    relay = outbox.relay(sink.url, lease="2s")
    relay.wait_for_lanes("delivering")
    stuck = """SELECT pid FROM pg_stat_activity
               WHERE datname = current_database() AND wait_event_type = 'Lock'"""
    with outbox.transaction() as obstacle:
        obstacle.execute("LOCK postrider.checkpoints IN SHARE MODE")
        [id] = outbox.enqueue(1, ["key"])
        wait_for_arrival(sink, [id])
        wait_for(lambda: query(outbox.url, stuck), "the checkpoint to begin")
        relay.process.kill()
        query(outbox.url, f"SELECT pg_terminate_backend(pid, 60000) FROM ({stuck}) AS stuck")

    outbox.drain(sink.url)
    assert sink.arrived() == [id, id]
    outbox.check(sink)


def test_a_kill_before_the_checkpoint_repeats_the_same_id_on_sqlite(sqlite_outbox, webhook):
    outbox = sqlite_outbox
    locked = []
    webhook.script = lambda _: wait_for(lambda: locked, "the write lock") and 204
    [id] = outbox.enqueue(1, ["key"])
    relay = outbox.relay(webhook.url, lease="2s")
    wait_for(lambda: webhook.requests, "the request")
    with outbox.transaction():
        locked.append(True)
        wait_for_arrival(webhook, [id])
        relay.process.kill()

    outbox.drain(webhook.url)
    assert webhook.arrived() == [id, id]
    outbox.check(webhook)


def test_sigterm_under_load_saves_the_position_and_frees_the_lanes(outbox, sink):
    settings = {"lanes": 2, "lease": ENDLESS_LEASE}
    outbox.enqueue(2000, keys(20))
    with outbox.load():
        for _ in range(3):
            relay = outbox.relay(sink.url, **settings)
            wait_for(lambda relay=relay: relay.delivered() > 200, "the relay to be busy")
            relay.stop()

    outbox.drain(sink.url, **settings)
    assert outbox.check(sink).duplicates == 0
