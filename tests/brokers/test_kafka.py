import contextlib
import json
import re
import uuid

import pytest
from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

from tests.failures.outbox import Outbox, keys
from tools.harness.java import SOURCES, java
from tools.harness.kafka import Kafka, admin, create_topic
from tools.harness.proxy import Proxy
from tools.harness.sql import query
from tools.harness.waiting import wait_for

EVENT_HUBS_REQUEST_BYTES = 1_046_528


def read_with_java(url, topic, count):
    server = url.removeprefix("kafka://")
    output = java("kafka", SOURCES / "ReadRecords.java", server, topic, count).check()
    return [json.loads(line) for line in output.splitlines()]


def read(url, topic, count, partitions=1):
    consumer = Consumer({"bootstrap.servers": url.removeprefix("kafka://"), "group.id": topic})
    consumer.assign([TopicPartition(topic, partition, 0) for partition in range(partitions)])
    records = consumer.consume(count, 60)
    consumer.close()
    assert len(records) == count
    return records


def test_the_java_client_reads_debezium_records_from_the_partitions_it_would_choose(
    outbox, kafka_url, name
):
    create_topic(kafka_url, f"outbox.event.{name}", partitions=7)
    chosen = [*keys(200), "", "注文", "k" * 255]
    headers = json.dumps({"aggregatetype": name})
    ids = outbox.enqueue(len(chosen), chosen, type="Paid", payload='{"é": 1.50}', headers=headers)
    [empty] = outbox.enqueue(payload="", headers=headers)

    outbox.drain(kafka_url, envelope="debezium")

    found = read_with_java(kafka_url, f"outbox.event.{name}", len(ids) + 1)
    records = {record["headers"]["id"]: record for record in found}
    assert [records[id]["key"] for id in ids] == chosen
    assert all(records[id]["partition"] == records[id]["java_partition"] for id in ids)
    assert len({record["partition"] for record in found}) == 7
    assert {(records[id]["value"], records[id]["headers"]["type"]) for id in ids} == {
        ('{"é": 1.50}', "Paid")
    }
    assert (records[empty]["key"], records[empty]["value"]) == (None, "")  # And so no tombstone.


def test_a_consumer_applies_debezium_records_once_and_parks_one_without_an_id(
    kafka_url, name, consume, postgres_url
):
    create_topic(kafka_url, name)
    first, last = str(uuid.uuid4()), str(uuid.uuid4())
    producer = Producer({"bootstrap.servers": kafka_url.removeprefix("kafka://")})
    for id in first, first, None, last:
        headers = {"eventType": "Changed"} | ({"id": id} if id else {})
        producer.produce(name, key='"7"', value=json.dumps('{"a":1}'), headers=headers)
    assert producer.flush(60) == 0

    effects = consume(f"{kafka_url}?topic={name}&group.id={name}")

    assert effects(2) == [f'{first} 7 {{"a":1}}', f'{last} 7 {{"a":1}}']
    parked = query(postgres_url, "SELECT last_error, payload FROM postrider.inbox_dead")
    assert parked == [("the message has no id", json.dumps('{"a":1}'))]


def test_a_receiver_says_that_its_offset_is_gone(sqlite_url, start, kafka_url, name):
    create_topic(kafka_url, name)
    group = Consumer({"bootstrap.servers": kafka_url.removeprefix("kafka://"), "group.id": name})

    def commit_past_the_end():
        with contextlib.suppress(KafkaException):  # The group's coordinator may be starting.
            [one] = group.commit(offsets=[TopicPartition(name, 0, 1000)], asynchronous=False)
            return one.error is None

    wait_for(commit_past_the_end, "the commit")
    group.close()

    source = f"{kafka_url}?topic={name}&group.id={name}"
    start("postrider", "migrate", "--db", sqlite_url).check()
    relay = start("postrider", "relay", "--from", source, "--to", f"{sqlite_url}?consumer=billing")
    relay.wait_for(lambda: "Kafka lacks the offset" in relay.log(), "the error")


@pytest.mark.parametrize("schema", ["none", "uuid", "int64"])
def test_a_cut_over_from_json_keys_waits_to_be_told_and_then_keeps_each_partition(
    outbox, start, kafka_url, name, schema
):
    topic = f"outbox.event.{name}"
    create_topic(kafka_url, topic, partitions=7)
    chosen = [str(number) for number in range(20)]
    if schema != "int64":
        chosen += ["", "注文 😀", 'a"b\\c/', "\t\x1f\x7f\u2028"]
    server = kafka_url.removeprefix("kafka://")
    java(
        "kafka", SOURCES / "WriteAsConnect.java", server, topic, schema, json.dumps(chosen)
    ).check()
    outbox.enqueue(len(chosen), chosen, headers=json.dumps({"aggregatetype": name}))
    url = f"{kafka_url}?topic={topic}"

    relay = outbox.relay(url, envelope="debezium")
    relay.process.wait_for_log("key_converter=json")
    relay.stop()
    assert outbox.status()["pending"] == len(chosen)
    config = outbox.config(default={"url": url, "envelope": "debezium"})
    doctor = start("postrider", "doctor", "--config", config)
    doctor.wait()
    advice = re.search(r"add (key_converter=\S+) to the URL", doctor.output())[1]
    outbox.drain(f"{url}&{advice}", envelope="debezium")

    records = read(kafka_url, topic, 2 * len(chosen), partitions=7)
    ours = {(one.key(), one.partition()) for one in records if one.headers()}
    assert ours == {(one.key(), one.partition()) for one in records if not one.headers()}
    assert len(ours) == len(chosen)


@pytest.mark.parametrize(("key", "waits"), [(b"order-7", False), (b"\0\0\0\0\1\2k", True)])
def test_a_cut_over_waits_for_binary_keys_and_not_for_plain_ones(
    outbox, kafka_url, name, key, waits
):
    create_topic(kafka_url, name)
    producer = Producer({"bootstrap.servers": kafka_url.removeprefix("kafka://")})
    producer.produce(name, key=key, value="{}")
    assert producer.flush(60) == 0
    outbox.enqueue(1, ["order-7"])
    url = f"{kafka_url}?topic={name}"
    if waits:
        relay = outbox.relay(url, envelope="debezium")
        relay.process.wait_for_log("key_converter=string")
        relay.stop()
        url += "&key_converter=string"
    outbox.drain(url, envelope="debezium")
    assert [one.key() for one in read(kafka_url, name, 2)] == [key, b"order-7"]


@pytest.mark.parametrize("end", ["aborted", "trimmed"])
def test_json_keys_are_found_however_their_partition_ends(outbox, kafka_url, name, end):
    create_topic(kafka_url, name)
    server = kafka_url.removeprefix("kafka://")
    producer = Producer({"bootstrap.servers": server, "transactional.id": name})
    producer.init_transactions(60)
    for turn in range(4):
        producer.begin_transaction()
        producer.produce(name, key='"order-7"', value="{}")
        assert producer.flush(60) == 0
        is_aborted = end == "aborted" and turn > 0
        producer.abort_transaction(60) if is_aborted else producer.commit_transaction(60)
    if end == "trimmed":  # To the last record and its transaction's marker.
        java("kafka", SOURCES / "DeleteRecords.java", server, name, 6).check()
    outbox.enqueue(1, ["order-7"])
    relay = outbox.relay(f"{kafka_url}?topic={name}", envelope="debezium")
    relay.process.wait_for_log("key_converter=json")


def test_the_keys_of_many_topics_are_read_together(outbox, kafka_url, name):
    types = keys(20, "type")
    for type in types:
        create_topic(kafka_url, f"{name}.{type}")
        outbox.enqueue(1, [type], type=type)
    with Proxy(kafka_url) as proxy:  # Each client comes through it once, to find the broker.
        # A producer takes this setting, and a consumer refuses it.
        url = f"{proxy.url}?topic={name}.{{type}}&receive.message.max.bytes=1000000"
        outbox.drain(url, envelope="debezium")
    assert outbox.status()["delivered"] == len(types)
    assert proxy.connections < len(types) / 2


def test_a_deleted_topic_drops_nothing_after_a_restart_and_one_never_made_does(
    database_url, start, kafka_url, name
):
    outbox = Outbox(database_url, start)
    url = f"{kafka_url}?topic={name}.{{type}}&topic.metadata.propagation.max.ms=1"
    create_topic(kafka_url, f"{name}.Wanted")
    client = admin(kafka_url)
    outbox.enqueue(type="Wanted")
    outbox.drain(url, unroutable="drop")
    client.delete_topics([f"{name}.Wanted"])[f"{name}.Wanted"].result(60)
    wait_for(lambda: f"{name}.Wanted" not in client.list_topics(timeout=30).topics, "it to go")

    [kept] = outbox.enqueue(type="Wanted")
    outbox.enqueue(type="Unwanted")
    outbox.drain(url, unroutable="drop", max_attempts=1)

    assert outbox.status().items() >= {"dead": 1, "pending": 0, "retrying": 0}.items()
    assert kept in outbox.run("dead", "list", "--json")


@pytest.fixture(scope="module")
def strict_broker():
    with Kafka(request_bytes=EVENT_HUBS_REQUEST_BYTES, acls=True) as broker:
        yield broker


@pytest.mark.slow
def test_a_denied_topic_waits_alone_and_spends_no_attempt(outbox, strict_broker, name):
    url = strict_broker.url

    def allow(operation):
        server = url.removeprefix("kafka://")
        java("kafka", SOURCES / "AllowOnTopic.java", server, f"{name}.Secret", operation).check()

    for type in "Open", "Secret":
        create_topic(url, f"{name}.{type}")
    allow("DESCRIBE")  # A topic that has a rule is denied for all else.
    outbox.enqueue(3, ["secret"], type="Secret")
    relay = outbox.relay(f"{url}?topic={name}.{{type}}", max_attempts=1)
    relay.process.wait_for_log("authorization failed")
    outbox.enqueue(100, keys(20), type="Open")
    read(url, f"{name}.Open", 100)

    allow("ALL")
    outbox.wait_for_status(delivered=103, pending=0, retrying=0, blocked=0, dead=0)


@pytest.mark.slow
def test_a_record_that_the_broker_hangs_up_on_dies_alone(outbox, strict_broker, name):
    """Event Hubs hangs up on a request that is too large, as Kafka does at this limit."""
    ids = outbox.enqueue(20, keys(5))
    for size in 1_100_000, 8_000_000:
        outbox.enqueue(payload="7" * size)
    ids += outbox.enqueue(payload="7" * 1_010_000)
    ids += outbox.enqueue(20, keys(5))
    url = strict_broker.url
    create_topic(url, name)
    outbox.drain(f"{url}?topic={name}")
    _, count = Consumer(
        {"bootstrap.servers": url.removeprefix("kafka://"), "group.id": name}
    ).get_watermark_offsets(TopicPartition(name, 0), 60)
    arrived = {dict(one.headers())["postrider-id"] for one in read(url, name, count)}
    assert arrived == {id.encode() for id in ids}
    assert outbox.status()["dead"] == 2
    assert "too large" in outbox.run("dead", "list", "--json")
