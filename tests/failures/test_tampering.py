"""Someone changes what a position relies on. Delivery goes on or stops loudly; it never skips."""

import itertools
import uuid

import psycopg
import pytest

from tests.failures.outbox import keys, wait_for_arrival
from tools.harness.sql import query


@pytest.fixture
def outbox(postgres_outbox):
    return postgres_outbox


@pytest.fixture
def login(outbox, cleanup):
    """Makes a role with the rights of one kind of user, and gives its URL."""

    def make(kind):
        role = f"{kind}_{uuid.uuid4().hex}"
        query(outbox.url, f"CREATE ROLE {role} LOGIN")
        cleanup.callback(query, outbox.url, f"DROP OWNED BY {role}; DROP ROLE {role}")
        outbox.run("migrate", "--grant", f"{kind}={role}")
        return f"{outbox.url}?user={role}"

    return make


def assert_stops_loudly(relay, naming):
    assert relay.process.wait() == 1
    assert naming in relay.process.log()


def repair_and_check(outbox, webhook):
    query(outbox.url, "SELECT postrider.repair_sequence()")
    outbox.enqueue(10, keys(5))
    outbox.relay(webhook.url, lease="2s")
    outbox.check_drained(webhook)


def deliver_around_a_rollback(outbox, webhook):
    """Leaves the numbers 11 to 60 unused, and passed for good."""
    relay = outbox.relay(webhook.url, lease="2s")
    outbox.enqueue(10, keys(5))
    with outbox.transaction() as undone:
        undone.enqueue(50)
    outbox.enqueue(10, keys(5))
    outbox.check_drained(webhook)
    outbox.wait_for_gaps_to_close()
    return relay


@pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])
def test_a_sequence_that_is_set_back_stops_writers_and_relays(outbox, webhook, running):
    relay = deliver_around_a_rollback(outbox, webhook)
    if not running:
        relay.stop()
    query(outbox.url, "SELECT setval('postrider.messages_seq_seq', 10)")

    with pytest.raises(psycopg.Error, match="repair_sequence"):
        outbox.enqueue(5, keys(5))
    relay = relay if running else outbox.relay(webhook.url, lease="2s")
    assert_stops_loudly(relay, naming="repair_sequence")
    repair_and_check(outbox, webhook)


def test_a_sequence_with_a_cache_stops_the_relay_until_it_is_mended(outbox, webhook):
    query(outbox.url, "ALTER TABLE postrider.messages ALTER seq SET CACHE 20")
    outbox.enqueue(10, keys(5))
    assert_stops_loudly(outbox.relay(webhook.url, lease="2s"), naming="CACHE")

    query(outbox.url, "ALTER TABLE postrider.messages ALTER seq SET CACHE 1")
    outbox.relay(webhook.url)
    outbox.check_drained(webhook)


@pytest.mark.parametrize("options", ["", "RESTART IDENTITY CASCADE"])
def test_truncate_is_refused(outbox, webhook, options):
    outbox.enqueue(10, keys(5))
    outbox.drain(webhook.url)
    outbox.enqueue(10, keys(5))
    with pytest.raises(psycopg.Error, match=r"TRUNCATE of postrider.messages is refused"):
        query(outbox.url, f"TRUNCATE postrider.messages {options}")

    outbox.enqueue(10, keys(5))
    outbox.drain(webhook.url)
    outbox.check(webhook)


def test_nobody_can_copy_in_a_number_of_their_own(outbox, webhook, login):
    writer_url = login("writer")
    deliver_around_a_rollback(outbox, webhook)
    for url, seq in itertools.product([writer_url, outbox.url], [30, 1000]):
        refusal = "permission denied" if url == writer_url else "Leave out the column seq"
        with outbox.transaction(url) as writer, pytest.raises(psycopg.Error, match=refusal):
            writer.enqueue(seq=seq)

    with outbox.transaction(writer_url) as writer:
        writer.enqueue(10, keys(5))
        writer.commit()
    outbox.check_drained(webhook)


def test_a_replicated_number_that_the_sequence_never_gave_stops_the_relay(outbox, webhook):
    relay = deliver_around_a_rollback(outbox, webhook)
    with outbox.transaction() as replica:
        replica.execute("SET session_replication_role = replica")
        replica.enqueue(seq=1000)
        replica.commit()
    assert_stops_loudly(relay, naming="repair_sequence")
    repair_and_check(outbox, webhook)


def test_row_level_security_stops_the_relay_instead_of_hiding_rows(outbox, webhook, login):
    url = login("relay")
    relay = outbox.relay(webhook.url, db=url, lease="2s")
    wait_for_arrival(webhook, outbox.enqueue(10, keys(5)))
    query(outbox.url, "CREATE POLICY some_rows ON postrider.messages USING (key <> 'key-0')")
    query(outbox.url, "ALTER TABLE postrider.messages ENABLE ROW LEVEL SECURITY")
    outbox.enqueue(10, keys(5))
    assert_stops_loudly(relay, naming="security")

    query(outbox.url, "ALTER TABLE postrider.messages DISABLE ROW LEVEL SECURITY")
    outbox.relay(webhook.url, db=url, lease="2s")
    outbox.check_drained(webhook)
