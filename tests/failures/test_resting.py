"""Idle lanes sleep while the doorbell makes one heartbeat for all, and still miss nothing."""

import contextlib

import pytest

from tests.failures.outbox import Outbox, keys, wait_for_arrival, write_config
from tests.failures.relay import Relay
from tools.harness.postgres import Postgres, create_database
from tools.harness.proxy import Proxy
from tools.harness.sql import connect, query
from tools.harness.waiting import wait_for

LANES = 3
# A lease that no stall outlasts. Only a joint heartbeat renews all in one transaction.
SETTINGS = {"lanes": LANES, "lease": "30m"}
RENEWALS = "SELECT DISTINCT xmin::text FROM postrider.leases WHERE expires_at > now()"
SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'postrider'"


@pytest.fixture(scope="module")
def server():
    with Postgres(settings={"max_prepared_transactions": 0, "max_connections": 200}) as started:
        yield started


@pytest.fixture
def ringing(server, start):
    return Outbox(create_database(server.url), start)


def wait_until_resting(outbox, relay):
    relay.wait_for_lanes("delivering", LANES)
    joint = set()

    def has_beaten_twice():
        renewals = query(outbox.url, RENEWALS)
        joint.update(renewals if len(renewals) == 1 else ())
        return len(joint) >= 2

    wait_for(has_beaten_twice, "heartbeats for all lanes at once")


def test_resting_lanes_read_nothing_and_wake_for_a_commit(ringing, webhook):
    relay = ringing.relay(webhook.url, **SETTINGS)
    wait_until_resting(ringing, relay)
    wait_for_arrival(webhook, ringing.enqueue(20, keys(10)))

    active = """SELECT max(query_start) FROM pg_stat_activity WHERE datname = current_database()
        AND application_name = 'postrider' AND query !~ 'stand_in'"""

    def is_silent_between_heartbeats():
        before = query(ringing.url, active)
        wait_until_resting(ringing, relay)
        wait_until_resting(ringing, relay)
        return query(ringing.url, active) == before

    wait_for(is_silent_between_heartbeats, "the lanes to stop polling")
    ringing.check_drained(webhook)


def test_resting_lanes_hear_of_operators_changes(ringing, webhook):
    webhook.script = lambda _: 400
    relay = ringing.relay(webhook.url, **SETTINGS)
    dead = ringing.enqueue()
    ringing.wait_for_status(dead=1)
    webhook.script = lambda _: 204
    wait_until_resting(ringing, relay)
    ringing.run("dead", "replay", "--all")
    wait_for_arrival(webhook, dead)

    wait_until_resting(ringing, relay)
    ringing.run("destination", "pause", "default")
    relay.wait_for_lanes("standby", LANES)
    ringing.run("destination", "resume", "default")
    wait_until_resting(ringing, relay)


def test_resting_lanes_are_shared_with_another_relay_and_taken_back(ringing, webhook):
    first = ringing.relay(webhook.url, **SETTINGS)
    wait_until_resting(ringing, first)
    second = ringing.relay(webhook.url, **SETTINGS)
    wait_for(lambda: second.lanes("delivering"), "the second relay to get a lane")
    second.stop()
    wait_until_resting(ringing, first)
    ringing.enqueue(20, keys(10))
    ringing.check_drained(webhook)


def test_a_locked_lease_does_not_cost_the_doorbell(ringing, webhook):
    relay = ringing.relay(webhook.url, **SETTINGS)
    wait_until_resting(ringing, relay)
    waiting = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
        AND wait_event_type = 'Lock'"""
    with contextlib.closing(connect(ringing.url)) as operator:
        operator.execute("BEGIN; SELECT FROM postrider.leases WHERE lane = 0 FOR UPDATE")
        wait_for(lambda: query(ringing.url, waiting), "the lane to make its own heartbeat")
    wait_until_resting(ringing, relay)


def test_resting_lanes_keep_their_leases_when_the_doorbell_hangs(ringing, webhook, start, cleanup):
    proxy = cleanup.enter_context(Proxy(ringing.url))
    destination = {"url": webhook.url, "lanes": LANES, "lease": "40s"}
    config = write_config({"shop": {"url": proxy.url, "timeout": "30m"}}, {"out": destination})
    wait_until_resting(ringing, Relay(start, "--config", config))
    leases = "SELECT token FROM postrider.leases WHERE expires_at > now() ORDER BY lane"
    tokens = query(ringing.url, leases)
    proxy.withhold_answers_to(b"EXECUTE stand_in")

    def renew_their_own():
        assert query(ringing.url, leases) == tokens
        return len(query(ringing.url, RENEWALS)) == LANES

    wait_for(renew_their_own, "the lanes to make their own heartbeats")
    wait_for_arrival(webhook, ringing.enqueue(20, keys(10)))


def test_a_resting_relay_leaves_a_database_that_is_made_read_only(ringing, server, webhook):
    relay = ringing.relay(webhook.url, **SETTINGS)
    wait_until_resting(ringing, relay)
    database = f"ALTER DATABASE {ringing.url.rpartition('/')[2]}"
    query(server.url, f"{database} SET default_transaction_read_only = on")
    relay.wait_for_lanes("database_down", LANES)
    query(server.url, f"{database} RESET ALL")
    wait_until_resting(ringing, relay)


def test_many_databases_come_to_rest_on_two_connections_each(server, start, webhook):
    outboxes = [Outbox(create_database(server.url), start) for _ in range(4)]
    sources = {f"db{number}": {"url": one.url} for number, one in enumerate(outboxes)}
    relay = Relay(start, "--config", write_config(sources, {"default": {"url": webhook.url}}))
    wait_for_arrival(webhook, [id for outbox in outboxes for id in outbox.enqueue()])
    bells = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 4"
    both = f"SELECT ({bells}), ({SESSIONS})"
    relay.process.wait_for(lambda: query(server.url, both) == [(4, 8)], "a bell and one more each")
