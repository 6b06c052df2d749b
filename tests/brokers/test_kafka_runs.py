"""A busy key, whose messages go to Kafka in whole batches."""

from tests.brokers.test_kafka import read
from tools.harness.kafka import MAX_MESSAGE_BYTES, create_topic


def test_a_busy_key_stops_at_its_oversized_message_and_goes_on_in_order(outbox, kafka_url, name):
    create_topic(kafka_url, name)
    url = f"{kafka_url}?topic={name}"
    before = outbox.enqueue(2000, ["hot"])
    [oversized] = outbox.enqueue(1, ["hot"], payload="7" * (MAX_MESSAGE_BYTES + 1))
    behind = outbox.enqueue(1000, ["hot"])

    outbox.drain(url)
    status = outbox.status()
    assert (status["dead"], status["blocked"]) == (1, len(behind))
    assert "too large" in outbox.run("dead", "list", "--json")
    other = outbox.enqueue(1, ["other"])
    outbox.drain(url)
    outbox.run("dead", "discard", oversized)
    outbox.drain(url)

    expected = before + other + behind
    records = read(kafka_url, name, len(expected))
    assert [dict(one.headers())["postrider-id"].decode() for one in records] == expected
