import hashlib
import json

import pytest

from tests.aws.account import Queue, Topic, decode
from tests.aws.gate import error
from tests.failures.outbox import keys, wait_for_arrival
from tests.failures.relay import QUICK_RETRIES
from tools.harness.aws import url_of
from tools.harness.sql import connect
from tools.harness.waiting import wait_for

PAYLOADS = [b'{"a": "\xc3\xa9\r\n"}', b"", b" ", bytes(range(256)), "\uffff".encode(), b"\x1b[0m"]


def dead_letters(outbox):
    return outbox.run("dead", "list", "--json")


@pytest.mark.parametrize("service", ["sqs", "sns"])
def test_boto3_reads_back_each_payload_header_and_key(outbox, moto_url, moto_gate, name, service):
    queue = Queue(moto_url, f"{name}.fifo")
    Topic(moto_url, queue.name).subscribe(queue, RawMessageDelivery="true")
    headers = {f"h{number}": "a b" for number in range(12)}
    headers |= {"AWS.x": "1", "a b": "", "json": '{"a": 1}', "truck": "🚚", "zone": "north"}
    for payload in PAYLOADS:
        outbox.enqueue(1, ["Zoë 7"], payload_bytes=payload, headers=json.dumps(headers))
    outbox.drain(url_of(moto_gate.url, queue.name, service) + "&attributes=zone")

    outbox.check(queue)
    assert [decode(message)[1] for message in queue.messages] == PAYLOADS
    assert queue.messages[0]["Body"].encode() == PAYLOADS[0]
    for message in queue.messages:
        assert len(message["MessageAttributes"]) == 10
        assert message["MessageAttributes"]["zone"]["StringValue"] == "north"
        assert decode(message)[0].items() >= (headers | {"postrider-key": "Zoë 7"}).items()
        digest = hashlib.sha256("Zoë 7".encode()).hexdigest()
        assert message["Attributes"]["MessageGroupId"] == f"sha256:{digest}"
    assert moto_gate.refused == 0


def test_batches_stay_within_the_limits_and_the_largest_message_is_signed(outbox, gate, fifo):
    outbox.enqueue(25)
    outbox.enqueue(5, payload="7" * 100_000)
    outbox.enqueue(
        payload='"' * 1_048_000
    )  # JSON doubles it, and libcurl then asks before it sends.
    outbox.drain(url_of(gate.url, fifo.name))

    outbox.check(fifo)
    batches = [call.fields["Entries"] for call in gate.seen("SendMessageBatch")]
    assert 1 < max(map(len, batches)) <= 10
    for batch in batches:
        assert len(batch) == 1 or sum(len(one["MessageBody"]) for one in batch) < 256 * 1024


def test_a_crash_repeats_nothing_and_a_rewind_arrives_again(outbox, sqs_url, fifo):
    url = url_of(sqs_url, fifo.name)
    ids = outbox.enqueue(5, ["one"])
    outbox.drain(url)
    connect(outbox.url).execute("UPDATE postrider_positions SET high = 0")
    assert outbox.status()["pending"] == 5
    outbox.drain(url)
    assert fifo.arrived() == ids

    outbox.run("destination", "rewind", "default", "--since", "2020-01-01T00:00:00Z")
    outbox.drain(url)
    assert fifo.arrived() == ids * 2


def test_each_entry_of_a_batch_gets_its_own_outcome(outbox, gate, fifo):
    once = {"internal", "forgotten"}
    others = outbox.enqueue(40, keys(20))
    for payload in once:
        others += outbox.enqueue(2, [payload], payload=payload)
    [bad] = outbox.enqueue(payload="bad")
    failures = {"bad": ("InvalidMessageContents", True), "internal": ("InternalError", False)}

    def answer(call):
        entries = call.fields["Entries"]
        held = [one for one in entries if one["MessageBody"] in once | {"bad"}]
        once.difference_update(one["MessageBody"] for one in held)
        rest = call.fields | {"Entries": [one for one in entries if one not in held]}
        result = json.loads(call.forward(rest)[1]) if rest["Entries"] else {}
        result["Failed"] = [
            dict(zip(("Id", "Code", "SenderFault"), (one["Id"], *failure), strict=True))
            for one in held
            if (failure := failures.get(one["MessageBody"]))
        ]
        return 200, json.dumps(result).encode()

    gate.script = answer
    outbox.relay(url_of(gate.url, fifo.name), **QUICK_RETRIES)
    outbox.wait_for_status(dead=1, pending=0, retrying=0, blocked=0)
    assert sorted(fifo.arrived()) == sorted(others)
    assert not once
    assert bad in dead_letters(outbox)

    gate.script = lambda call: call.forward()
    outbox.run("dead", "replay", bad)
    outbox.check_drained(fifo)


def test_a_message_that_fails_its_whole_batch_dies_alone(outbox, moto_url, name):
    queue = Queue(moto_url, name, MaximumMessageSize="2048")
    others = outbox.enqueue(4)
    [large] = outbox.enqueue(payload="card 4111" * 300)
    others += outbox.enqueue(4)
    outbox.relay(url_of(moto_url, name))
    outbox.wait_for_status(dead=1, pending=0, retrying=0)

    assert set(queue.arrived()) == set(others)
    assert "the message is too large" in outbox.run("dead", "show", large)


@pytest.mark.parametrize("part", ["MessageBody", "MessageAttributes"])
def test_an_altered_copy_is_no_delivery_and_its_replay_arrives(outbox, gate, fifo, part):
    altered = {
        "MessageBody": "[]",
        "MessageAttributes": {"a": {"DataType": "String", "StringValue": "b"}},
    }
    [id] = outbox.enqueue(1, ["one"])

    def alter(call):
        call.fields["Entries"][0][part] = altered[part]
        return call.forward(call.fields)

    gate.script = alter
    outbox.relay(url_of(gate.url, fifo.name))
    outbox.wait_for_status(dead=1)
    assert "MD5" in outbox.run("dead", "show", id)

    gate.script = lambda call: call.forward()
    outbox.run("dead", "replay", id)
    wait_for(lambda: len(fifo.read()) == 2, "the replay")
    fields, payload = decode(fifo.messages[1])
    assert (fields["postrider-id"], payload) == (id, b"{}")


def test_a_denied_queue_and_a_missing_one_wait_alone(outbox, gate, sqs_url, name):
    open_queue, denied = (Queue(sqs_url, f"{name}-{type}") for type in ("Open", "Denied"))
    ids = {type: outbox.enqueue(3, type=type) for type in ("Denied", "Missing", "Open")}
    gate.script = lambda call: (
        error("AccessDeniedException", 403, "may not sqs:SendMessage")
        if call.fields["QueueUrl"].endswith("Denied")
        else call.forward()
    )
    relay = outbox.relay(url_of(gate.url, name + "-{type}"), max_attempts=1)
    wait_for_arrival(open_queue, ids["Open"])
    relay.process.wait_for_log("may not sqs:SendMessage")
    wait_for(lambda: outbox.routes().keys() == {"type=Denied", "type=Missing"}, "the sick routes")

    gate.script = lambda call: call.forward()
    wait_for_arrival(denied, ids["Denied"])
    wait_for_arrival(Queue(sqs_url, f"{name}-Missing"), ids["Missing"])


def test_a_topic_gets_nothing_until_it_has_a_subscriber(outbox, moto_url, moto_gate, name):
    topic, queue = Topic(moto_url, name), Queue(moto_url, name)
    ids = outbox.enqueue(3)
    outbox.relay(url_of(moto_gate.url, name, "sns"), max_attempts=1)
    wait_for(lambda: len(moto_gate.seen("ListSubscriptionsByTopic")) > 1, "a second look")
    assert not moto_gate.seen("PublishBatch")

    topic.subscribe(queue, RawMessageDelivery="true")
    wait_for_arrival(queue, ids)


def test_a_relay_notices_that_the_last_subscriber_has_gone(outbox, moto_url, moto_gate, name):
    topic, queue = Topic(moto_url, name), Queue(moto_url, name)
    topic.subscribe(queue, RawMessageDelivery="true")
    outbox.relay(url_of(moto_gate.url, name, "sns"))
    wait_for_arrival(queue, outbox.enqueue())
    [subscription] = topic.sns.list_subscriptions_by_topic(TopicArn=topic.arn)["Subscriptions"]
    topic.sns.unsubscribe(SubscriptionArn=subscription["SubscriptionArn"])

    asked = len(moto_gate.seen("ListSubscriptionsByTopic"))
    wait_for(
        lambda: outbox.enqueue() and len(moto_gate.seen("ListSubscriptionsByTopic")) > asked + 1,
        "two more looks",
    )
    held = outbox.enqueue()
    topic.subscribe(queue, RawMessageDelivery="true")
    wait_for(lambda: set(held) <= set(queue.arrived()), "the message that was held back")


def test_a_role_that_may_only_publish_must_say_that_subscribers_are_optional(
    outbox, moto_url, moto_gate, name
):
    queue = Queue(moto_url, name)
    policy = json.dumps({"tenant": ["acme"]})
    Topic(moto_url, name).subscribe(queue, RawMessageDelivery="true", FilterPolicy=policy)
    wanted = outbox.enqueue(headers='{"tenant": "acme"}')
    outbox.enqueue(headers='{"tenant": "other"}')
    denial = 403, b"<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>"
    moto_gate.script = lambda call: call.forward() if call.action == "PublishBatch" else denial

    url = url_of(moto_gate.url, name, "sns")
    relay = outbox.relay(url, max_attempts=1)
    relay.process.wait_for_log("or add subscribers=optional")
    relay.process.stop()
    assert not moto_gate.seen("PublishBatch")

    asked = len(moto_gate.seen("ListSubscriptionsByTopic"))
    outbox.drain(f"{url}&subscribers=optional")
    assert queue.arrived() == wanted
    assert len(moto_gate.seen("ListSubscriptionsByTopic")) == asked
