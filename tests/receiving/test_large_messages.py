"""A broker's prefetch counts messages, so a relay must bound their bytes itself."""

import pytest

from tests.failures.outbox import keys, wait_for_arrival
from tools.harness.waiting import wait_for

MIB = 2**20


@pytest.mark.memory
def test_large_messages_wait_in_rabbitmq_while_the_destination_is_down(
    rabbitmq, inbound_of, outbox, webhook
):
    ids = outbox.enqueue(60, keys(60), payload="x" * (5 * MIB))
    outbox.drain(rabbitmq.send_url)
    webhook.script = lambda _: 503
    relay = inbound_of(rabbitmq).relay(webhook.url, window_bytes="8MiB")
    wait_for(lambda: len(webhook.requests) >= 5, "several tries")

    webhook.script = lambda _: 204
    wait_for_arrival(webhook, ids)
    assert relay.process.peak_memory_bytes() < 250 * MIB
    outbox.check(webhook)
